"""Models that cross between plain R and Python: loaded, saved and exported."""

import os
import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier

from bridge import r
from bridge.errors import InputError
from bridge.runtime import toolchain
from tests.oracles import run_r
from tests.r.tables import (
    AMOUNT,
    GAPPY,
    MIXED,
    NUMBERS,
    TABLES,
    TEST,
    THREE,
    TRAIN,
    TWO,
    WEIGHTS,
    assert_equal,
    by_hand,
    numbers_from,
)

pytestmark = pytest.mark.filterwarnings("ignore::bridge.errors.ToolWarning")

PROB, DECISION = 'predict(m, newd, type = "prob")', 'predict(m, newd, type = "decision")'
SECOND = '(function(p) cbind(1 - p, p))(predict(m, {}, type = "response"))'
NONE = 'trControl = trainControl("none")'
# name: (table, outcome, how a colleague fits it, how they predict)
THEIRS = {
    "cv_glmnet": ("numbers", "two", 'glmnet::cv.glmnet(x, y, family = "binomial")', SECOND.format("newx")),
    "glmnet_unnamed": ("numbers", "amount", "glmnet::glmnet(unname(x), y, lambda = .1)", "predict(m, newx)"),
    "ksvm_formula": ("mixed", "three", "ksvm(y ~ ., d)", DECISION),
    "ksvm_matrix": ("numbers", "amount", "ksvm(x, y)", "predict(m, newx)"),
    "e1071_formula": (
        "mixed",
        "two",
        "e1071::svm(y ~ ., d, probability = TRUE)",
        'attr(predict(m, newd, probability = TRUE), "probabilities")[, levels(y)]',
    ),
    "forest_formula": ("mixed", "three", "randomForest::randomForest(y ~ ., d, ntree = 20)", PROB),
    "forest_table": ("mixed", "amount", "randomForest::randomForest(d[1:7], y, ntree = 20)", "predict(m, newd)"),
    "plsr_formula": ("mixed", "amount", "pls::plsr(y ~ ., 3, data = d)", "predict(m, newd, ncomp = 3)"),
    "plsda": ("numbers", "three", "plsda(x, y)", 'predict(m, newx, type = "prob")'),
    "spls": ("numbers", "amount", "spls::spls(x, y, 2, .5)", "predict(m, newx)"),
    "cvst": (
        "numbers",
        "amount",
        'constructKRRLearner()$learn(constructData(x, y), list(kernel = "rbfdot", sigma = .1, lambda = .1))',
        "constructKRRLearner()$predict(m, constructData(newx, 1:20))",
    ),
    "bayes": ("mixed", "three", "klaR::NaiveBayes(y ~ ., d)", "predict(m, newd)$posterior"),
    "gbm": ("gappy", "two", 'gbm::gbm(as.integer(y) - 1 ~ ., "bernoulli", d)', SECOND.format("newd")),
    "glm": ("mixed", "two", "glm(y ~ poly(v0, 2) + site * v1, binomial, d)", SECOND.format("newd")),
    "lm_matrix": ("numbers", "amount", "lm(y ~ x)", "predict(m, list(x = newx))"),
    "caret_formula": ("mixed", "three", f'train(y ~ ., d, method = "lda", {NONE})', PROB),
    "caret_table": ("mixed", "two", f'train(d[1:7], y, "rf", ntree = 20, {NONE})', PROB),
    "caret_matrix": ("numbers", "amount", f'train(x, y, "knn", "scale", {NONE})', "predict(m, newx)"),
}


@pytest.fixture(scope="module")
def colleague(tmp_path_factory):
    folder = tmp_path_factory.mktemp("colleague")
    others = """library(caret); library(CVST); saveRDS(glmnet::glmnet(x, y), "path.rds"); saveRDS(d, "table.rds")
                saveRDS(lm(y ~ ., data.frame(`body mass` = x[, 1], arm = factor(0:1), ill = x[, 2] > 0, y)), "odd.rds")
                predict(readRDS("path.rds"), newx, s = .1)"""
    cases = {"path": ("numbers", "amount", others)}
    for name, (table, outcome, fit, predict) in THEIRS.items():
        cases[name] = (table, outcome, f'm <- {fit}; saveRDS(m, "{name}.rds"); {predict}')
    return folder, by_hand(folder, cases)


@pytest.mark.parametrize("name", THEIRS)
def test_a_colleagues_model_predicts_as_in_r(name, colleague):
    folder, answers = colleague
    model = pickle.loads(pickle.dumps(r.load(folder / f"{name}.rds")))
    X = TABLES[THEIRS[name][0]][TEST]
    shuffled = X if name == "glmnet_unnamed" else X.iloc[:, ::-1].assign(unused="text")
    assert_equal(numbers_from(model, shuffled), answers[name])
    assert_equal(numbers_from(model, X[3:4]), answers[name].reshape(-1, 20)[:, 3])
    assert model.summary().strip()


def test_a_loaded_path_needs_a_point_on_it(colleague):
    folder, answers = colleague
    assert_equal(r.load(folder / "path.rds", s=0.1).predict(NUMBERS[TEST]), answers["path"])
    for point in ({}, {"s": 1e-9}):
        with pytest.raises(InputError, match="Pick a point"):
            r.load(folder / "path.rds", **point).predict(NUMBERS)


def test_a_loaded_model_finds_columns_that_r_renamed_and_retyped(colleague):
    X = pd.DataFrame({"body mass": NUMBERS.v0, "arm": [0, 1] * 50, "ill": NUMBERS.v1 > 0})[TRAIN]
    ours = r.LmRegressor().fit(X, AMOUNT[TRAIN])
    assert_equal(r.load(colleague[0] / "odd.rds").predict(X), ours.predict(X))


@pytest.mark.parametrize("name", ["forest_formula", "ksvm_formula"])
def test_a_loaded_model_names_an_unseen_category(name, colleague):
    with pytest.raises(InputError, match="'site' holds 'south'"):
        r.load(colleague[0] / f"{name}.rds").predict(MIXED.assign(site="south"))


@pytest.mark.parametrize(
    ("name", "complaint"), [("table.rds", "data.frame"), ("wide.csv", "saveRDS"), ("x", "no file")]
)
def test_other_files_are_refused(name, complaint, colleague):
    with pytest.raises(InputError, match=complaint):
        r.load(colleague[0] / name)


ODD = MIXED.set_axis(["y", "body mass", "größe", "1st", "a-b", "site", "dose (mg)"], axis=1)
PLAIN = ODD.iloc[:, :5]
LABELS = np.where(TWO == "yes", "1 ill", "not ill")
# name: (estimator, X, how plain R predicts from `new`)
OURS = {
    "glmnet": (r.GlmnetClassifier(lam=0.05), PLAIN, 'predict(m, as.matrix(new), type = "class")'),
    "ksvm": (r.KsvmClassifier(), ODD, "predict(m, new[7:1])"),
    "e1071": (r.E1071Classifier(), ODD, "predict(m, new[7:1])"),
    "cvst": (r.CvstSvmClassifier(), PLAIN, "predict(m, as.matrix(new))"),
    "forest": (r.RandomForestClassifier(ntree=21), ODD, "predict(m, new[7:1])"),
    "plsda": (r.PlsClassifier(), PLAIN, "predict(m, new)"),
    "plsr": (r.PlsRegressor(), ODD, "predict(m, new[7:1], ncomp = 2)"),
    "bayes": (r.NaiveBayes(), ODD.iloc[:, :6], "predict(m, new[6:1])$class"),
    "spls": (r.SplsRegressor(), PLAIN, "spls::predict.spls(m, as.matrix(new))"),
    "gbm": (r.GbmClassifier(), ODD, 'c("1 ill", "not ill")[1 + (gbm::predict.gbm(m, new[7:1]) > 0)]'),
    "lm": (r.LmRegressor(), ODD, "predict(m, new[7:1])"),
    "caret": (
        r.CaretClassifier("glmnet"),
        ODD,
        'stopifnot("1 ill" %in% names(predict(m, new, "prob"))); predict(m, new)',
    ),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder, models = tmp_path_factory.mktemp("saved"), {}
    ODD[TEST].to_csv(folder / "new.csv", index=False)
    code = """library(caret); library(kernlab)
              for (p in c("glmnet", "e1071", "randomForest", "klaR", "pls")) loadNamespace(p)
              all <- read.csv("new.csv", check.names = FALSE, stringsAsFactors = TRUE)
              all[[7]] <- factor(all[[7]], c("low", "mid", "high"))\n"""
    for name, (model, X, predict) in OURS.items():
        models[name] = clone(model).fit(X[TRAIN], (LABELS if is_classifier(model) else AMOUNT)[TRAIN])
        models[name].save(folder / f"{name}.rds")
        code += f'm <- readRDS("{name}.rds"); new <- all[1:{X.shape[1]}]; '
        code += f'writeLines(as.character({{ {predict} }}), "{name}.txt")\n'
    run_r(code, folder)
    return folder, models


@pytest.mark.parametrize("name", OURS)
def test_plain_r_predicts_with_a_saved_model_under_the_users_names(name, saved):
    folder, models = saved
    ours, theirs = models[name].predict(OURS[name][1][TEST]), (folder / f"{name}.txt").read_text().splitlines()
    if is_classifier(models[name]):
        assert list(ours) == theirs
    else:
        assert_equal(ours, np.array(theirs, dtype=float))


@pytest.mark.parametrize("name", OURS)
def test_a_saved_model_loads_as_it_was(name, saved):
    folder, models = saved
    loaded, X = r.load(folder / f"{name}.rds"), OURS[name][1][TEST]
    assert repr(loaded) == repr(models[name])
    assert list(loaded.predict(X)) == list(models[name].predict(X))
    assert_equal(numbers_from(loaded, X), numbers_from(models[name], X))


BACKWARDS = pd.Series(pd.Categorical(np.where(TWO == "yes", 'a"); quit() #', "NA"), ['a"); quit() #', "NA"]))
EXPORTS = {
    "groups": (r.GlmnetClassifier(lam="min", random_state=1), ODD, THREE, {"groups": np.arange(80) // 4}),
    "margins": (r.KsvmClassifier(random_state=1), ODD, BACKWARDS, {}),
    "gaps": (r.GbmClassifier(random_state=1), GAPPY, BACKWARDS, {"sample_weight": WEIGHTS[TRAIN]}),
    "responses": (r.PlsRegressor(), NUMBERS.to_numpy() / 3, np.c_[AMOUNT, WEIGHTS], {}),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_exported_script_reproduces_the_predictions_without_python(name, tmp_path):
    model, X, y, fit_params = EXPORTS[name]
    script = model.export(tmp_path / "for review", name, X[TRAIN], y[TRAIN], X[TEST], **fit_params)
    environment = {**os.environ, **toolchain.r_environment(tmp_path)}
    subprocess.run([toolchain.rscript(), script], cwd=tmp_path, env=environment, check=True)
    table = pd.read_csv(script.with_name(f"{name}-predictions.csv"), keep_default_na=False)
    model = clone(model).fit(X[TRAIN], y[TRAIN], **fit_params)
    if is_classifier(model):
        assert list(table.pop("predicted")) == list(model.predict(X[TEST]))
    assert_equal(table, getattr(model, getattr(model, "score_method", "predict"))(X[TEST]))
