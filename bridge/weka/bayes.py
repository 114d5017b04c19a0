"""WEKA's naive Bayes."""

from bridge.weka.options import Extra
from bridge.weka.scheme import ClassModel


class NaiveBayes(ClassModel):
    """Numeric columns are normal within each class, after rounding to the mean gap between their values."""

    scheme = "weka.classifiers.bayes.NaiveBayes"
    options = {
        "use_kernel_estimator": "-K",
        "use_supervised_discretization": "-D",
    }

    def __init__(
        self,
        use_kernel_estimator: bool = False,
        use_supervised_discretization: bool = False,
        extra: Extra = None,
    ) -> None:
        self.use_kernel_estimator = use_kernel_estimator
        self.use_supervised_discretization = use_supervised_discretization
        self.extra = extra
