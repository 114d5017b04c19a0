"""What the conformance suite needs to know of single estimators, keyed as "r.GlmnetClassifier"."""

# scikit-learn checks that the tool itself cannot pass: {estimator: {check: reason}}.
EXPECTED_FAILURES = {}

# Parameters that make a slow estimator quick enough to check.
QUICK = {}
