"""What the conformance suite needs to know of single estimators. They are named by patterns, such as "r.Glmnet*"."""

from fnmatch import fnmatch

WEIGHTS = "check_sample_weight_equivalence_on_dense_data"

# scikit-learn checks that the tool itself cannot pass, and so neither can its twin: (estimators, check, reason).
EXPECTED_FAILURES = [
    ("native.Glmnet*", WEIGHTS, "The inner folds are drawn over rows."),
    ("*.Gbm* *.Caret*", WEIGHTS, "gbm's node sizes count rows."),
    ("*.RandomForest* native.WekaForest*", WEIGHTS, "Each tree draws as many rows as there are."),
    ("*.GlmClassifier *Logistic", WEIGHTS, "The check's classes are separable, so the start and the stop decide."),
    ("weka.NaiveBayes weka.Classifier *WekaNaiveBayes *Stump *.LogitBoost", WEIGHTS, "Weightless rows still set cuts."),
    ("*Perceptron* weka.Regressor", WEIGHTS, "A weight multiplies the learning rate of one update."),
    ("*SMO", WEIGHTS, "The solver stops within 0.001, at a point that depends on the rows."),
    ("native.EntropyTree", WEIGHTS, "A leaf's size counts rows."),
    ("keras.* native.Network*", WEIGHTS, "The batches differ."),
    # tests/keras checks instead that reordered rows and single rows get what plain Keras gives them.
    ("keras.*", "check_methods_subset_invariance", "Keras sums in float32, in an order that depends on the batch."),
    ("keras.*", "check_methods_sample_order_invariance", "Its rounding also depends on a row's place in the batch."),
    ("native.GlmnetClassifier", "check_fit2d_1feature", "An inner fold is left with one row of a class."),
    ("weka.DecisionStump", "check_classifiers_train", "One split cannot tell three classes apart."),
]

# Parameters that make a slow estimator quick enough to check.
QUICK = {
    "r.Glmnet*": {"lam": 0.01},
    "native.Glmnet*": {"nlambda": 20, "nfolds": 3},
    "r.RandomForest* native.RandomForest*": {"ntree": 30},
    "*.Gbm*": {"n_trees": 30, "n_minobsinnode": 1, "bag_fraction": 1.0},
    "*.Caret*": {"method": "gbm", "tune_grid": {"n_minobsinnode": 1}, "extra": {"bag_fraction": 1.0}},
    "r.Rfe": {"number": 2, "sizes": (2,), "extra": {"ntree": 10}},
    "native.Rfe": {"ntree": 10, "number": 2},
    "weka.MultilayerPerceptron*": {"training_time": 30},
    "weka.Regressor": {"command": "MultilayerPerceptron -N 30"},
    "weka.RandomForest* native.WekaForest*": {"num_iterations": 10},
    "keras.*": {"epochs": 5, "hidden_layers": (16,), "learning_rate": 0.03},
    "native.Network*": {"epochs": 10},
}


def expected_failures(name):
    return {check: reason for patterns, check, reason in EXPECTED_FAILURES if _matches(name, patterns)}


def quick_settings(name):
    return next((settings for patterns, settings in QUICK.items() if _matches(name, patterns)), {})


def _matches(name, patterns):
    return any(fnmatch(name, pattern) for pattern in patterns.split())
