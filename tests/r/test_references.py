"""Numbers printed in the packages' vignettes, and the defaults in their functions' signatures."""

import json

import numpy as np
import pandas as pd
import pytest

from bridge import r
from tests.oracles import run_r


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    code = """data(QuickStartExample, package = "glmnet"); data(yeast, package = "spls")
              tables <- c(quick = QuickStartExample, yeast = yeast)
              for (name in names(tables)) write.csv(tables[[name]], name, row.names = FALSE)"""
    run_r(code, folder)
    return lambda name: pd.read_csv(folder / name)


def test_glmnet_vignette(shipped):
    X, y = shipped("quick.x"), shipped("quick.y").squeeze()
    model = r.GlmnetRegressor(s=0.1).fit(X, y)
    printed = [0.150928072, 1.320597195, 0, 0.675110234, 0, -0.817411518, 0.521436671, 0.004829335]
    np.testing.assert_allclose([model.intercept_, *model.coef_[:7]], printed, atol=1e-9, rtol=0)
    printed = [-1.3362652, 2.5894245, 0.5872868, 2.0977222, 1.6436280]
    np.testing.assert_allclose(r.GlmnetRegressor(s=0.05).fit(X, y).predict(X[:5]), printed, atol=1e-7, rtol=0)


def test_spls_vignette(shipped):
    X, y = shipped("yeast.x"), shipped("yeast.y")
    model = r.SplsRegressor(K=8, eta=0.6).fit(X, y)
    assert len(model.selected_) == 56
    assert model.predict(X).shape == y.shape
    coefficients = model.coef_[:3, X.columns.get_loc("ACE2_YPD")]
    np.testing.assert_allclose(coefficients, [0.0874325, 0.068452293, 0.01374781], atol=1e-7, rtol=0)


KSVM = 'unRematchDefinition(getMethod(kernlab::ksvm, "matrix")), kernlab::polydot, kernlab::rbfdot'
FOREST = "randomForest:::randomForest.default, randomForest::tuneRF"
# estimator: (R functions, the earliest taking precedence; parameters that are ours, or have no default in R)
SIGNATURES = {
    r.GlmnetClassifier: ("glmnet::glmnet, glmnet::cv.glmnet, glmnet:::predict.glmnet", "lam"),
    r.GlmnetRegressor: ("glmnet::glmnet, glmnet::cv.glmnet, glmnet:::predict.glmnet", "lam"),
    r.KsvmClassifier: (KSVM, ""),
    r.KsvmRegressor: (KSVM, ""),
    r.E1071Classifier: ("e1071:::svm.default", ""),
    r.CvstKernelRidge: (KSVM, "lam"),
    r.CvstSvmClassifier: (KSVM, ""),
    r.PlsClassifier: ("caret:::plsda.default, pls::mvr", ""),
    r.PlsRegressor: ("pls::mvr", "ncomp"),
    r.SplsClassifier: ("spls::spls", "K eta"),
    r.SplsRegressor: ("spls::spls", "K eta"),
    r.RandomForestClassifier: (FOREST, ""),
    r.RandomForestRegressor: (FOREST, ""),
    r.NaiveBayes: ("klaR:::NaiveBayes.default, klaR:::predict.NaiveBayes", ""),
    r.GbmClassifier: ("gbm::gbm", ""),
    r.GlmClassifier: ("binomial, glm.control", ""),
    r.CaretClassifier: ("caret:::train.default, caret::trainControl", ""),
    r.CaretRegressor: ("caret:::train.default", ""),
    r.FindCorrelation: ("caret::findCorrelation, cor", ""),
    r.Rfe: ("caret:::rfe.default, caret::rfeControl", "functions"),
}
PRINT_DEFAULTS = """
library(pls)
show <- function(name, ...) {
  arguments <- do.call(c, lapply(list(...), formals))
  for (argument in unique(names(arguments))) {
    value <- tryCatch(eval(arguments[[argument]], globalenv()), error = function(e) NULL)
    if (is.character(value)) value <- dQuote(value[1], FALSE)
    text <- if (is.logical(value)) tolower(value) else if (is.atomic(value)) value
    cat(name, argument, paste0("[", toString(text), "]"), "\\n", sep = "\\t")
  }
}
"""


@pytest.fixture(scope="module")
def formals(tmp_path_factory):
    calls = [f'show("{kind.__name__}", {functions})' for kind, (functions, _) in SIGNATURES.items()]
    lines = run_r(PRINT_DEFAULTS + "\n".join(calls), tmp_path_factory.mktemp("formals")).splitlines()
    return {(name, argument): text for name, argument, text, _ in (line.split("\t") for line in lines)}


@pytest.mark.parametrize("kind", SIGNATURES, ids=lambda kind: kind.__name__)
def test_parameters_and_defaults_are_the_installed_tools(kind, formals):
    defaults = kind().get_params()
    for name in set(kind._setting_names()) - set(SIGNATURES[kind][1].split()):
        theirs = formals[kind.__name__, kind._r_name(name)]
        if defaults[name] is not None:  # None is not sent, so R's own default applies
            assert json.loads(theirs) == np.ravel(defaults[name]).tolist(), name
