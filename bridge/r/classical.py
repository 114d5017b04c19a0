"""Linear and logistic regression, and naive Bayes."""

from typing import Any

from sklearn.utils import Tags

from bridge.base import Matrix, Weighted
from bridge.errors import InputError, listing
from bridge.r.attributes import Linear
from bridge.r.models import RClassifier, RRegressor


class LmRegressor(Weighted, Linear, RRegressor):
    """R's lm. A column that depends on earlier ones gets NaN in `coef_`, as it gets NA in R."""

    _script, _packages = "stats", ()

    def __init__(self, extra: dict[str, Any] | None = None) -> None:
        self.extra = extra


class GlmClassifier(Weighted, Linear, RClassifier):
    """R's glm with the binomial family: logistic regression without a penalty."""

    _script, _packages = "stats", ()

    def __init__(
        self, link: str = "logit", epsilon: float = 1e-8, maxit: int = 25, extra: dict[str, Any] | None = None
    ) -> None:
        self.link = link
        self.epsilon = epsilon
        self.maxit = maxit
        self.extra = extra

    def _outcome(self, y: Any) -> Matrix:
        codes = super()._outcome(y)
        if len(self.classes_) > 2:  # glm would set the first class against all the others
            raise InputError(
                f"Only binary classification is supported by glm; y has {listing(self.classes_)}. "
                "GlmnetClassifier takes more classes."
            )
        return codes

    def _planned_outputs(self) -> list[str]:
        return ["prob", "link"]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class NaiveBayes(RClassifier):
    """klaR's NaiveBayes. Posteriors are normalised on the log scale, where klaR's own would be NaN."""

    _script, _packages = "klar", ("klaR",)
    takes_categories = True

    def __init__(
        self,
        prior: Any = None,
        usekernel: bool = False,
        fL: float = 0,
        threshold: float = 0.001,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.prior = prior
        self.usekernel = usekernel
        self.fL = fL
        self.threshold = threshold
        self.extra = extra

    @property
    def class_prior_(self) -> Matrix:
        return self._by_class(self._fact("class_prior")[None])[0]
