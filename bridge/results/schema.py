"""The columns of a Result's tables."""

FORMAT_VERSION = 1

ORIGINAL, TWIN, DEFAULT = "original", "sklearn", "sklearn-default"
NESTED, PUBLISHED = "nested", "published"
ALL_BLOCKS = "all"

KEYS = ["model", "toolchain", "arm", "outcome", "blocks"]
FOLD_KEYS = [*KEYS, "repeat", "fold"]
PROBABILITY = "probability_"  # followed by the class label
DECISION = "decision_"  # likewise, for an SVM with more than two classes

TABLES = {
    "predictions": [*FOLD_KEYS, "sample", "truth", "predicted", "score"],
    "scores": [*FOLD_KEYS, "metric", "value"],
    "selections": [*FOLD_KEYS, "feature", "rank", "weight"],
    "tuning": [*FOLD_KEYS, "parameter", "value"],
    "messages": [*FOLD_KEYS, "level", "text"],
    "summary": [*KEYS, "metric", "estimate", "low", "high", "method", "sd", "folds", "note"],
    "agreement": [
        *KEYS,
        "max_difference",
        "tolerance",
        "label_agreement",
        "feature_overlap",
        "verdict",
        "reason",
        "tight_difference",
        "tuned_alike",
        "difference_where_tuned_alike",
    ],
    "folds": ["arm", "outcome", "repeat", "fold", "role", "position", "row", "sample"],
    "tests": [*KEYS, "against", "metric", "test", "difference", "statistic", "p", "p_adjusted", "note"],
}
