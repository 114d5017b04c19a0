"""WEKA's trees. Parameters are WEKA's properties in snake case, with its defaults."""

from bridge.base import Matrix
from bridge.weka.options import Extra
from bridge.weka.scheme import ClassModel, Model, NumberModel


class J48(ClassModel):
    """C4.5: a pruned decision tree."""

    scheme = "weka.classifiers.trees.J48"
    options = {
        "confidence_factor": "-C",
        "min_num_obj": "-M",
        "unpruned": "-U",
        "binary_splits": "-B",
        "collapse_tree": "-O",
        "subtree_raising": "-S",
        "use_laplace": "-A",
        "use_mdl_correction": "-J",
        "do_not_make_split_point_actual_value": "-doNotMakeSplitPointActualValue",
    }
    exclusive = {"confidence_factor": "unpruned"}

    def __init__(
        self,
        confidence_factor: float = 0.25,
        min_num_obj: int = 2,
        unpruned: bool = False,
        binary_splits: bool = False,
        collapse_tree: bool = True,
        subtree_raising: bool = True,
        use_laplace: bool = False,
        use_mdl_correction: bool = True,
        do_not_make_split_point_actual_value: bool = False,
        extra: Extra = None,
    ) -> None:
        self.confidence_factor = confidence_factor
        self.min_num_obj = min_num_obj
        self.unpruned = unpruned
        self.binary_splits = binary_splits
        self.collapse_tree = collapse_tree
        self.subtree_raising = subtree_raising
        self.use_laplace = use_laplace
        self.use_mdl_correction = use_mdl_correction
        self.do_not_make_split_point_actual_value = do_not_make_split_point_actual_value
        self.extra = extra

    @property
    def tree_(self) -> str:
        """The tree as indented text."""
        return self.summary().split("\n", 2)[2].rsplit("\nNumber of Leaves", 1)[0].strip()

    @property
    def n_leaves_(self) -> int:
        return self._detail("leaves")

    @property
    def tree_size_(self) -> int:
        return self._detail("size")

    def graph(self) -> str:
        """The tree in Graphviz's dot language."""
        return self._detail("graph")


class DecisionStump(ClassModel):
    """A tree of one split. As LogitBoost's base learner it regresses."""

    scheme = "weka.classifiers.trees.DecisionStump"

    def __init__(
        self,
        extra: Extra = None,
    ) -> None:
        self.extra = extra


class _Forest(Model):
    """`num_features` of 0 tries int(log2(columns)) + 1 columns at each split; `max_depth` of 0 sets no limit."""

    scheme = "weka.classifiers.trees.RandomForest"
    options = {
        "num_iterations": "-I",
        "num_features": "-K",
        "max_depth": "-depth",
        "bag_size_percent": "-P",
        "break_ties_randomly": "-B",
        "compute_attribute_importance": "-attribute-importance",
        "seed": "-S",
    }
    idle_options = {("-num-slots", "1"), ("-M", "1.0"), ("-V", "0.001")}

    def __init__(
        self,
        num_iterations: int = 100,
        num_features: int = 0,
        max_depth: int = 0,
        bag_size_percent: int = 100,
        break_ties_randomly: bool = False,
        compute_attribute_importance: bool = False,
        seed: int = 1,
        extra: Extra = None,
    ) -> None:
        self.num_iterations = num_iterations
        self.num_features = num_features
        self.max_depth = max_depth
        self.bag_size_percent = bag_size_percent
        self.break_ties_randomly = break_ties_randomly
        self.compute_attribute_importance = compute_attribute_importance
        self.seed = seed
        self.extra = extra

    @property
    def feature_importances_(self) -> Matrix:
        """The mean decrease of impurity over the nodes that split on each column."""
        if not self.compute_attribute_importance:
            raise AttributeError("WEKA keeps importances only if compute_attribute_importance=True. Fit with it.")
        return self._detail("importances")


class RandomForest(_Forest, ClassModel):
    """WEKA's random forest, for classes."""


class RandomForestRegressor(_Forest, NumberModel):
    """WEKA's random forest, for numbers."""
