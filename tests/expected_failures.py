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

EXPECTED_FAILURES |= {
    f"r.{name}": {"check_sample_weight_equivalence_on_dense_data": reason}
    for names, reason in [
        (("GbmClassifier", "CaretClassifier", "CaretRegressor"), "gbm's node sizes count rows."),
        (("RandomForestClassifier", "RandomForestRegressor"), "randomForest refuses a weight of 0."),
        (("GlmClassifier",), "The check's classes are separable, so the fit depends on glm's weighted start."),
    ]
    for name in names
}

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

EXPECTED_FAILURES |= {
    name: {"check_sample_weight_equivalence_on_dense_data": reason}
    for names, reason in [
        ("weka.NaiveBayes weka.Classifier weka.DecisionStump weka.LogitBoost", "Rows of weight 0 still set the cuts."),
        ("weka.MultilayerPerceptron weka.MultilayerPerceptronRegressor weka.Regressor", "A weight scales one update."),
        (
            "weka.RandomForest weka.RandomForestRegressor native.WekaForest native.WekaForestRegressor",
            "Bags are random.",
        ),
        ("weka.Logistic native.WekaLogistic", "The check's classes are separable, so the stopping rule decides."),
        ("weka.SMO native.WekaSMO", "The solver stops within 0.001, at a point that depends on the rows."),
        ("native.EntropyTree", "A leaf's size counts rows."),
        (
            "keras.KerasClassifier keras.KerasRegressor native.NetworkClassifier native.NetworkRegressor",
            "Batches differ.",
        ),
    ]
    for name in names.split()
}
EXPECTED_FAILURES["weka.DecisionStump"]["check_classifiers_train"] = "One split cannot tell three classes apart."
QUICK |= {
    name: settings
    for names, settings in [
        ("weka.MultilayerPerceptron weka.MultilayerPerceptronRegressor", {"training_time": 30}),
        ("weka.Regressor", {"command": "MultilayerPerceptron -N 30"}),
        (
            "weka.RandomForest weka.RandomForestRegressor native.WekaForest native.WekaForestRegressor",
            {"num_iterations": 10},
        ),
        ("keras.KerasClassifier keras.KerasRegressor", {"epochs": 5, "hidden_layers": (16,), "learning_rate": 0.03}),
        ("native.NetworkClassifier native.NetworkRegressor", {"epochs": 10}),
    ]
    for name in names.split()
}

QUICK |= {
    f"r.{family}{task}": settings
    for family, settings in {
        "Glmnet": {"lam": 0.01},
        "RandomForest": {"ntree": 30},
        "Caret": {"method": "gbm", "tune_grid": {"n_minobsinnode": 1}, "extra": {"bag_fraction": 1.0}},
    }.items()
    for task in ("Classifier", "Regressor")
} | {
    "r.GbmClassifier": {"n_trees": 30, "n_minobsinnode": 1, "bag_fraction": 1.0},
    "r.Rfe": {"number": 2, "sizes": (2,), "extra": {"ntree": 10}},
}
