"""Each adapter against the same model typed into Rscript."""

import numpy as np
import pytest
from sklearn.base import clone

from bridge import r
from tests.r.tables import TABLES, TEST, TRAIN, WEIGHTS, assert_equal, by_hand, fitted, numbers_from

pytestmark = pytest.mark.filterwarnings("ignore::bridge.errors.ToolWarning")

BOTH = "(function(p) cbind(1 - p, p))"
NONE = 'trControl = trainControl("none", classProbs = is.factor(y))'
# name: (estimator, table, outcome, R code). Names that start with "weighted" are fitted with weights.
CASES = {
    "glmnet_cv": (r.GlmnetRegressor(), "mixed", "amount", "predict(glmnet::cv.glmnet(x, y), newx)"),
    "glmnet_min_wide": (
        r.GlmnetClassifier(lam="min", nfolds=5, type_measure="class"),
        "wide",
        "two",
        f"""m <- glmnet::cv.glmnet(x, y, family = "binomial", nfolds = 5, type.measure = "class")
            {BOTH}(predict(m, newx, s = "lambda.min", type = "response"))""",
    ),
    "glmnet_folds_from_zero": (
        r.GlmnetRegressor(lam="min", foldid=np.arange(80) % 4, extra={"lambda": [0.5, 0.1, 0.02]}),
        "numbers",
        "amount",
        'predict(glmnet::cv.glmnet(x, y, foldid = rep(1:4, 20), lambda = c(.5, .1, .02)), newx, s = "lambda.min")',
    ),
    "weighted_glmnet": (
        r.GlmnetClassifier(alpha=0.5, lam=0.02),
        "numbers",
        "three",
        'predict(glmnet::glmnet(x, y, "multinomial", w, alpha = .5, lambda = .02), newx, type = "response")',
    ),
    "glmnet_beyond_path": (
        r.GlmnetRegressor(s=0.001),
        "wide",
        "amount",
        "predict(glmnet::glmnet(x, y), newx, s = .001, exact = TRUE, x = x, y = y)",
    ),
    "ksvm_wide": (r.KsvmClassifier(), "wide", "three", 'predict(ksvm(x, y), newx, type = "decision")'),
    "ksvm_factors": (r.KsvmClassifier(C=3), "mixed", "two", 'predict(ksvm(y ~ ., d, C = 3), newd, type = "decision")'),
    "ksvm_probabilities": (
        r.KsvmClassifier(prob_model=True),
        "numbers",
        "three",
        'predict(ksvm(x, y, prob.model = TRUE), newx, type = "probabilities")',
    ),
    "ksvm_polynomial": (
        r.KsvmRegressor(kernel="polydot", degree=2),
        "numbers",
        "amount",
        'predict(ksvm(x, y, kernel = "polydot", kpar = list(degree = 2)), newx)',
    ),
    "ksvm_class_weights": (
        r.KsvmClassifier(sigma=0.1, class_weights={"yes": 3, "no": 1}),
        "numbers",
        "two",
        'predict(ksvm(x, y, kpar = list(sigma = .1), class.weights = c(no = 1, yes = 3)), newx, type = "decision")',
    ),
    "e1071_factors": (
        r.E1071Classifier(),
        "mixed",
        "three",
        """v <- attr(predict(e1071::svm(y ~ ., d), newd, decision.values = TRUE), "decision.values")
           later <- function(a, b) if (paste0(b, "/", a) %in% colnames(v)) v[, paste0(b, "/", a)] else -later(b, a)
           cbind(later("a", "b"), later("a", "c"), later("b", "c"))""",
    ),
    "e1071_probabilities": (
        r.E1071Classifier(probability=True),
        "wide",
        "three",
        'attr(predict(e1071::svm(x, y, probability = TRUE), newx, probability = TRUE), "probabilities")[, levels(y)]',
    ),
    "cvst_ridge": (
        r.CvstKernelRidge(sigma=0.01, lam=0.1),
        "numbers",
        "amount",
        """k <- constructKRRLearner()
           m <- k$learn(constructData(x, y), list(kernel = "rbfdot", sigma = .01, lambda = .1))
           k$predict(m, constructData(newx, 1:20))""",
    ),
    "cvst_svm": (
        r.CvstSvmClassifier(sigma=0.01, nu=0.4),
        "numbers",
        "three",
        """m <- constructSVMLearner()$learn(constructData(x, y), list(kernel = "rbfdot", sigma = .01, nu = .4))
           predict(m, newx, type = "decision")""",
    ),
    "plsda": (r.PlsClassifier(ncomp=3), "wide", "three", 'predict(plsda(x, y, ncomp = 3), newx, type = "prob")'),
    "plsr": (r.PlsRegressor(ncomp=3), "mixed", "amount", "predict(pls::plsr(y ~ ., 3, data = d), newd, ncomp = 3)"),
    "splsda": (
        r.SplsClassifier(K=3, eta=0.6),
        "wide",
        "two",
        'caret:::predict.splsda(caret::splsda(x, y, K = 3, eta = .6), newx, type = "prob")',
    ),
    "spls": (r.SplsRegressor(K=2, eta=0.7), "wide", "amount", "predict(spls::spls(x, y, 2, .7), newx)"),
    "forest_factors": (
        r.RandomForestClassifier(ntree=50),
        "mixed",
        "three",
        'predict(randomForest(y ~ ., d, ntree = 50), newd, type = "prob")',
    ),
    "forest_tuned": (
        r.RandomForestRegressor(mtry="tune"),
        "numbers",
        "amount",
        "predict(tuneRF(x, y, plot = FALSE, doBest = TRUE), newx)",
    ),
    "weighted_forest": (
        r.RandomForestClassifier(ntree=30, extra={"classwt": {"yes": 2, "no": 1}}),
        "wide",
        "two",
        'predict(randomForest(x, y, ntree = 30, weights = w, classwt = c(1, 2)), newx, type = "prob")',
    ),
    "bayes": (r.NaiveBayes(fL=1), "mixed", "three", "predict(klaR::NaiveBayes(y ~ ., d, fL = 1), newd)$posterior"),
    "bayes_kernel": (
        r.NaiveBayes(usekernel=True),
        "numbers",
        "two",
        "predict(klaR::NaiveBayes(x, y, usekernel = TRUE), newx)$posterior",
    ),
    "weighted_gbm_gaps": (
        r.GbmClassifier(interaction_depth=2),
        "gappy",
        "two",
        f"""m <- gbm::gbm(as.integer(y) - 1 ~ ., "bernoulli", d, weights = w, interaction.depth = 2)
            {BOTH}(predict(m, newd, 100, type = "response"))""",
    ),
    "gbm_multinomial": (
        r.GbmClassifier(n_trees=20),
        "numbers",
        "three",
        'predict(gbm::gbm(y ~ ., "multinomial", d, n.trees = 20), newd, 20, type = "response")',
    ),
    "weighted_glm": (
        r.GlmClassifier(),
        "mixed",
        "two",
        f'{BOTH}(predict(glm(y ~ ., binomial, d, weights = w), newd, type = "response"))',
    ),
    "lm_wide": (r.LmRegressor(), "wide", "amount", "predict(lm(y ~ ., d), newd)"),
    "weighted_lm": (r.LmRegressor(), "mixed", "amount", "predict(lm(y ~ ., d, weights = w), newd)"),
    "caret_default": (r.CaretClassifier(), "mixed", "three", f'predict(train(y ~ ., d, {NONE}), newd, "prob")'),
    "caret_gbm": (
        r.CaretClassifier("gbm"),
        "numbers",
        "two",
        f'predict(train(x, y, "gbm", {NONE}, verbose = FALSE), newx, "prob")',
    ),
    "weighted_caret": (
        r.CaretRegressor("glmnet", tune_grid={"alpha": 0.5, "lambda": 0.1}),
        "wide",
        "amount",
        f'predict(train(x, y, "glmnet", weights = w, tuneGrid = data.frame(alpha = .5, lambda = .1), {NONE}), newx)',
    ),
    "caret_margins": (
        r.CaretClassifier("svmRadial", pre_process=["pca"]),
        "numbers",
        "two",
        """m <- train(x, y, "svmRadial", "pca", trControl = trainControl("none"))
           predict(m$finalModel, predict(m$preProcess, newx), type = "decision")""",
    ),
    "caret_tunes": (
        r.CaretClassifier("knn", tr_control={"method": "cv", "number": 3}, metric="ROC"),
        "numbers",
        "two",
        """control <- trainControl("cv", 3, classProbs = TRUE, summaryFunction = twoClassSummary)
           predict(train(x, y, "knn", metric = "ROC", trControl = control), newx, "prob")""",
    ),
}
SELECTIONS = {
    "exact": ("numbers", "two", "findCorrelation(cor(x), .05)"),
    "fast": ("wide", "two", "findCorrelation(cor(x), .3)"),
    "rfe": (
        "mixed",
        "two",
        """m <- rfe(d[names(d) != "y"], y, c(2, 4), rfeControl = rfeControl(rfFuncs, method = "cv", number = 3))
           match(predictors(m), names(d))""",
    ),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    attach = ("numbers", "two", "library(caret); library(CVST); library(randomForest); 0")
    cases = {"attach": attach, **{name: case[1:] for name, case in CASES.items()}, **SELECTIONS}
    return by_hand(tmp_path_factory.mktemp("r"), cases)


@pytest.mark.parametrize("name", CASES)
def test_predictions_equal_rscripts(name, answers):
    model, table, outcome, _ = CASES[name]
    model = clone(model).set_params(**{key: 7 for key in model.get_params() if key == "random_state"})
    fitted(model, table, outcome, **({"sample_weight": WEIGHTS[TRAIN]} if name.startswith("weighted") else {}))
    assert_equal(numbers_from(model, TABLES[table][TEST]), answers[name])
    assert model.summary().strip()


@pytest.mark.parametrize(("name", "table", "cutoff"), [("exact", "numbers", 0.05), ("fast", "wide", 0.3)])
def test_find_correlation_drops_what_caret_drops(name, table, cutoff, answers):
    selector = r.FindCorrelation(cutoff).fit(TABLES[table][TRAIN])
    assert len(selector.dropped_) > 0
    assert list(selector.dropped_ + 1) == list(answers[name])


def test_rfe_selects_what_caret_selects(answers):
    selector = fitted(r.Rfe(sizes=[2, 4], method="cv", number=3, random_state=7), "mixed", "two")
    assert list(selector.selected_ + 1) == list(answers["rfe"])


def test_the_call_typed_into_r_gives_the_same_model(tmp_path):
    forest = fitted(r.RandomForestRegressor(ntree=20, mtry="tune", random_state=3), "numbers", "amount")
    lasso = r.GlmnetRegressor(lam=0.1)
    codes = {"forest": forest.call(), "lasso": lasso.call()}
    cases = {name: ("numbers", "amount", f"predict({{ {code} }}, newx)") for name, code in codes.items()}
    answers = by_hand(tmp_path, cases)
    assert_equal(forest.predict(TABLES["numbers"][TEST]), answers["forest"])
    assert_equal(fitted(lasso, "numbers", "amount").predict(TABLES["numbers"][TEST]), answers["lasso"])
