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

# Parameters that make a slow estimator quick enough to check.
QUICK = {}
