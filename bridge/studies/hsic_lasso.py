"""HSIC Lasso, then a kernel model, against eleven other ways to predict from metabolites."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from bridge import hsic, keras, r
from bridge.errors import InputError
from bridge.evaluation import Candidate, Folds, Preparation, Tuned, make_folds
from bridge.evaluation.cohort import adjusted_association
from bridge.evaluation.filters import RegressionFilter
from bridge.native import Standardise, hsic_dependence
from bridge.results import Result
from bridge.results.schema import ORIGINAL
from bridge.studies import examples
from bridge.studies.columns import clinical_columns, clinical_note, in_table_order
from bridge.studies.protocol import Study, setting, steps
from bridge.studies.steps import SelectedBy, StandardOutcome
from bridge.tables import Dataset, as_dataset
from bridge.tables.derivation import cut_in_two

MOST_IN_HSIC_MATRIX = 15


@dataclass(frozen=True)
class HsicLasso(Study):
    name = "hsic-lasso"
    paper = (
        "Improved metabolomic data-based prediction of depressive symptoms using nonlinear machine learning with "
        "feature selection"
    )
    method = (
        "Features were selected by HSIC Lasso and passed to an RBF kernel model. A first inner loop tuned each "
        "selector or one-step model, and a second loop inside it tuned the predictor, by correlation or AUC."
    )
    main_model = "hsic-lasso-kernel"
    most_classes = 2
    takes_numbers = True

    cutoffs: tuple[float, ...] = setting((), "further outcomes: a continuous one at or over each of these values")
    outer_folds: int = setting(5, "outer folds")
    repeats: int = setting(1, "repeats of the outer folds")
    inner_folds: int = setting(5, "folds of both inner loops", quick=2)
    n_features: tuple[int, ...] = setting((5, 10, 15, 20, 30), "features for HSIC Lasso to select", quick=(10, 20))
    sigmas: tuple[float, ...] = setting((0.001, 0.003, 0.01, 0.03, 0.1), "RBF widths", quick=(0.003, 0.03))
    lambdas: tuple[float, ...] = setting((1.0, 0.1, 0.01, 0.001, 0.0001), "kernel ridge penalties", quick=(0.001,))
    # Under a smaller cost the widest kernel predicts one class for all, which tuning by AUC does not notice.
    costs: tuple[float, ...] = setting((1.0, 3.0, 10.0, 30.0, 100.0), "SVM costs", quick=(1.0,))
    lasso_lambdas: tuple[float, ...] = setting((0.16, 0.08, 0.04, 0.02, 0.01), "lasso penalties", quick=(0.08, 0.02))
    components: tuple[int, ...] = setting((1, 2, 3, 4, 5), "PLS and SPLS components", quick=(1, 2))
    etas: tuple[float, ...] = setting((0.9, 0.7, 0.5, 0.3, 0.1), "SPLS thresholds", quick=(0.7,))
    trees: int = setting(500, "trees in the forest", quick=50)
    epochs: tuple[int, ...] = setting((5, 10, 20, 40), "epochs of the network", quick=(5,))
    p_threshold: float = setting(0.05, "the P value under which a feature passes the regression filter")

    def example(self) -> Dataset:
        return examples.diabetes()

    def outcomes(self, data: Dataset) -> list[Dataset]:
        return [data, *(_cut(data, cutoff) for cutoff in self.cutoffs)]

    def folds(self, data: Dataset, seed: int) -> Folds:
        return make_folds(self.outer_folds, data, repeats=self.repeats, random_state=seed)

    def line_up(self, data: Dataset, prepare: Preparation, seed: int) -> Iterator[Candidate]:
        covariates, classes = in_table_order(data, clinical_columns(data)), data.task == "classification"
        scale, significant = Standardise(), RegressionFilter(self.p_threshold, covariates)
        components = [k for k in self.components if k <= data.X.shape[1]]
        if classes:
            kernel, penalty = r.KsvmClassifier(scaled=False), {"model__C": self.costs, "model__sigma": self.sigmas}
            lasso, lasso_lambda = r.GlmnetClassifier(), "lam"
            forest, pls, spls = r.RandomForestClassifier, r.PlsClassifier(), r.SplsClassifier()
            linear, network = r.GlmClassifier(), keras.KerasClassifier()
            epochs = "model__epochs"
        else:
            kernel = StandardOutcome(r.CvstKernelRidge())
            penalty = {"model__model__lam": self.lambdas, "model__model__sigma": self.sigmas}
            lasso, lasso_lambda = StandardOutcome(r.GlmnetRegressor()), "model__lam"
            forest, pls, spls = r.RandomForestRegressor, r.PlsRegressor(), r.SplsRegressor()
            linear, network = r.LmRegressor(), StandardOutcome(keras.KerasRegressor())
            epochs = "model__model__epochs"

        def tuned(grid: dict[str, Any], **named: Any) -> Tuned:
            return Tuned(steps(**named), grid, cv=self.inner_folds)

        predictor = tuned(penalty, scale=scale, model=kernel)
        models = {
            "hsic-lasso-kernel": tuned(
                {"select__n_features": self.n_features}, prepare=prepare, select=hsic.HSICLasso(), model=predictor
            ),
            "lasso": tuned({f"model__{lasso_lambda}": self.lasso_lambdas}, prepare=prepare, model=lasso),
            "kernel-all": tuned(penalty, prepare=prepare, scale=scale, model=kernel),
            "kernel-p": tuned(penalty, prepare=prepare, select=significant, scale=scale, model=kernel),
            "kernel-lasso": tuned(
                {f"select__model__{lasso_lambda}": self.lasso_lambdas},
                prepare=prepare,
                select=SelectedBy(lasso),
                model=predictor,
            ),
            "random-forest": steps(prepare=prepare, model=forest(ntree=self.trees, mtry="tune")),
            "pls": tuned({"model__ncomp": components}, prepare=prepare, scale=scale, model=pls),
            "spls": tuned({"model__K": components, "model__eta": self.etas}, prepare=prepare, model=spls),
            "linear-all": steps(prepare=prepare, model=linear),
            "linear-p": steps(prepare=prepare, select=significant, model=linear),
            "keras": tuned({epochs: self.epochs}, prepare=prepare, scale=scale, model=network),
        }
        for name, model in models.items():
            yield Candidate(name, model, ORIGINAL)
        if covariates:
            yield Candidate("kernel-covariates", models["kernel-all"], ORIGINAL, columns=covariates)
            yield Candidate("linear-covariates", models["linear-all"], ORIGINAL, columns=covariates)

    def tables(self, result: Result, data: Dataset, prepare: Preparation) -> dict[str, pd.DataFrame]:
        covariates, chosen = clinical_columns(data), result.selections
        features = [name for name in in_table_order(data, chosen["feature"].unique()) if name not in covariates]
        if not features:
            return {}
        whole = prepare.for_model(hsic.HSICLasso()).set_params(max_missing=1).fit_transform(data.X)
        covariates, features = ([name for name in names if name in whole] for names in (covariates, features))
        associations = adjusted_association(whole[[*covariates, *features]], data.y, covariates)
        spread = associations["feature"].map(whole.std(numeric_only=True))  # raw intensities make tiny coefficients
        associations["coefficient_per_sd"] = associations["coefficient"] * spread
        often = chosen.loc[chosen["model"] == "hsic-lasso-kernel", "feature"].value_counts().index
        shown = [name for name in often if name in features][:MOST_IN_HSIC_MATRIX]
        tables = {"associations": associations.assign(note="computed on all rows after selection, so optimistic")}
        if shown:
            matrix = 100 * hsic_dependence(whole[[*covariates, *shown]], data.y)
            tables["hsic_dependence"] = (
                matrix.rename_axis(index="first", columns="second").stack().reset_index(name="value")
            )
        return tables

    def notes(self, data: Dataset) -> list[str]:
        return clinical_note(data)


def _cut(data: Dataset, cutoff: float) -> Dataset:
    if data.y is None or data.task != "regression":
        raise InputError("The setting 'cutoffs' needs a continuous outcome, and this one is classes. Leave it out.")
    y = cut_in_two(data.y, cutoff, fall=False, notes=[]).rename(f"{data.y.name}>={cutoff:g}")
    options = data.options and data.options | {"cutoff": cutoff, "task": "classification"}
    return replace(as_dataset(data, y, positive=y.cat.categories[1]), options=options)
