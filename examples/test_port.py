"""Port an R analysis to Python, and prove that the port matches. Run it with `pytest examples/test_port.py`.

The analysis in R:

    set.seed(1); lasso <- cv.glmnet(x, y, family = "binomial")
    kept <- which(coef(lasso, s = "lambda.min")[-1] != 0)
    fit <- ksvm(x[, kept], y, kernel = "rbfdot", kpar = list(sigma = 0.05), C = 2)
"""

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.feature_selection import SelectFromModel
from sklearn.pipeline import make_pipeline

import bridge
from bridge import r

X, y = load_breast_cancer(return_X_y=True, as_frame=True)

original = make_pipeline(
    SelectFromModel(r.GlmnetClassifier(lam="min", random_state=1), threshold=1e-300),
    r.KsvmClassifier(sigma=0.05, C=2),
)
port = bridge.twin(original)  # needs no R


def test_the_port_selects_the_same_features():
    np.testing.assert_array_equal(port.fit(X, y)[0].get_support(), original.fit(X, y)[0].get_support())


def test_the_port_predicts_the_same():
    bridge.testing.assert_agree(original, port, X, y)
