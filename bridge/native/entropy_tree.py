"""scikit-learn's tree, set as near to J48 as it goes. It splits a category into one level and the rest."""

from sklearn.tree import DecisionTreeClassifier

from bridge.base import Matrix, Probabilities, Training, Weighted
from bridge.native.weka_filters import Binarised, row_weights


class EntropyTree(Probabilities, Weighted):
    """CART with J48's criterion and leaf size. It is an analogue of J48, not the same algorithm."""

    takes_missing = True
    takes_categories = True

    def __init__(self, min_num_obj: int = 2, seed: int = 1) -> None:
        self.min_num_obj = min_num_obj
        self.seed = seed

    def _fit(self, data: Training) -> None:
        self._binarised = Binarised.learn(self.columns_, data.x, row_weights(data))
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=self.min_num_obj, random_state=self.seed)
        self.estimator_ = tree.fit(self._binarised(data.x), data.y, sample_weight=data.weights)

    def _predict_proba(self, x: Matrix) -> Matrix:
        return self.estimator_.predict_proba(self._binarised(x))
