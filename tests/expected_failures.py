"""What the conformance suite needs to know of single estimators, keyed as "r.GlmnetClassifier"."""

# scikit-learn checks that the tool itself cannot pass: {estimator: {check: reason}}.
EXPECTED_FAILURES = {}

EXPECTED_FAILURES |= {
    f"native.{name}": {"check_sample_weight_equivalence_on_dense_data": reason}
    for names, reason in [
        (("WekaNaiveBayes", "Stump", "LogitBoost"), "As in WEKA, rows of weight 0 still decide the grid or the cuts."),
        (("Perceptron", "PerceptronRegressor"), "As in WEKA, a weight multiplies the learning rate of one update."),
    ]
    for name in names
}

EXPECTED_FAILURES |= {
    f"native.{name}": {"check_sample_weight_equivalence_on_dense_data": reason}
    for names, reason in [
        (("GlmnetClassifier", "GlmnetRegressor"), "As in R, the folds are drawn over rows."),
        (("GbmClassifier", "GbmRegressor", "CaretClassifier", "CaretRegressor"), "As in gbm, node sizes count rows."),
        (("RandomForestClassifier", "RandomForestRegressor"), "As in R, each tree draws as many rows as there are."),
        (("GlmClassifier",), "The check's classes are separable, so the fit depends on R's weighted start."),
    ]
    for name in names
}
EXPECTED_FAILURES["native.GlmnetClassifier"]["check_fit2d_1feature"] = "An inner fold is left with one row of a class."

# Parameters that make a slow estimator quick enough to check.
QUICK = {}

QUICK |= {
    f"native.{family}{task}": settings
    for family, settings in {
        "Glmnet": {"nlambda": 20, "nfolds": 3},
        "RandomForest": {"ntree": 30},
        "Gbm": {"n_trees": 30, "n_minobsinnode": 1, "bag_fraction": 1.0},
        "Caret": {"method": "gbm", "tune_grid": {"n_minobsinnode": 1}, "extra": {"bag_fraction": 1.0}},
    }.items()
    for task in ("Classifier", "Regressor")
} | {"native.Rfe": {"ntree": 10, "number": 2}}
