"""Blocks of features added in turn, to see whether each one improves on the last."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.model_selection import ParameterGrid

from bridge import r
from bridge.evaluation import Candidate, Folds, Preparation, Tuned, make_folds
from bridge.evaluation.oversampling import Oversample
from bridge.native import Standardise
from bridge.results import Result
from bridge.results.schema import KEYS, ORIGINAL
from bridge.studies import examples
from bridge.studies.columns import CLINICAL, clinical_columns, clinical_note, in_table_order, measured_blocks
from bridge.studies.protocol import Study, setting, steps
from bridge.tables import Dataset


@dataclass(frozen=True)
class MultiOmics(Study):
    name = "multi-omics"
    paper = "IEEE Computational Intelligence Magazine, August 2018, page 27"
    method = (
        "Blocks of features were added in turn. In every inner and outer training fold, values were imputed and "
        "standardised and the classes balanced by SMOTE, before each caret model was fitted and tuned by AUC."
    )
    tested = ("auc", "accuracy")

    outer_folds: int = setting(5, "outer folds")
    repeats: int = setting(5, "repeats of the outer folds", quick=1)
    inner_folds: int = setting(10, "inner folds", quick=2)
    costs: tuple[float, ...] = setting((0.25, 0.5, 1.0), "SVM costs; the RBF width is 1 / columns", quick=(1.0,))
    alphas: tuple[float, ...] = setting((0.1, 0.55, 1.0), "elastic net mixtures", quick=(0.55,))
    lambdas: tuple[float, ...] = setting((0.1, 0.03, 0.01), "elastic net penalties", quick=(0.1, 0.01))
    gbm_trees: tuple[int, ...] = setting((50, 100, 150), "boosted trees", quick=(50,))
    gbm_depths: tuple[int, ...] = setting((1, 2, 3), "splits in each boosted tree", quick=(2,))
    mtry_factors: tuple[float, ...] = setting((0.5, 1.0, 2.0), "mtry, over the root of the columns", quick=(1.0,))
    rfe_sizes: tuple[int, ...] = setting((4, 8, 16), "subset sizes for feature elimination", quick=(8,))
    rfe_folds: int = setting(5, "folds inside feature elimination", quick=2)
    top_predictors: int = setting(20, "predictors listed for each model")

    def example(self) -> Dataset:
        return examples.diabetes(cutoff=140)

    def folds(self, data: Dataset, seed: int) -> Folds:
        return make_folds(self.outer_folds, data, repeats=self.repeats, random_state=seed)

    def line_up(self, data: Dataset, prepare: Preparation, seed: int) -> Iterator[Candidate]:
        impute = prepare.for_model(Oversample())
        eliminate = r.Rfe(sizes=self.rfe_sizes, method="cv", number=self.rfe_folds)
        names: list[str] = []
        columns: list[str] = []
        for block, own in _blocks(data).items():
            names, columns = [*names, block], in_table_order(data, [*columns, *own])
            where: dict[str, Any] = {"toolchain": ORIGINAL, "blocks": " + ".join(names), "columns": columns}
            for name, (method, grid) in self._grids(len(columns), len(data.X)).items():
                yield Candidate(name, self._tuned(impute, method, grid), **where)
                if name in ("glm", "gbm"):
                    tuned = self._tuned(Preparation(keep_categories=True), method, grid)
                    yield Candidate(f"{name}-rfe", steps(prepare=impute, eliminate=eliminate, model=tuned), **where)

    def _grids(self, columns: int, rows: int) -> dict[str, tuple[str, dict[str, Any]]]:
        mtry = sorted({min(max(round(factor * columns**0.5), 1), columns) for factor in self.mtry_factors})
        leaf = min(10, max(rows // 12, 1))  # gbm's usual 10 needs more rows than a small inner fold has
        boosting = {"n.trees": self.gbm_trees, "interaction.depth": self.gbm_depths}
        return {
            "svm-linear": ("svmLinear", {"C": self.costs}),
            "svm-rbf": ("svmRadial", {"C": self.costs, "sigma": [1 / columns]}),
            "glm": ("glmnet", {"alpha": self.alphas, "lambda": self.lambdas}),
            "gbm": ("gbm", boosting | {"shrinkage": [0.1], "n.minobsinnode": [leaf]}),
            "random-forest": ("rf", {"mtry": mtry}),
        }

    def _tuned(self, impute: Preparation, method: str, grid: dict[str, Any]) -> Tuned:
        model = r.CaretClassifier(method=method)
        pipeline = steps(prepare=impute, scale=Standardise(), smote=Oversample(), code=Preparation(), model=model)
        return Tuned(pipeline, {"model__tune_grid": list(ParameterGrid(grid))}, cv=self.inner_folds)

    def tables(self, result: Result, data: Dataset, prepare: Preparation) -> dict[str, pd.DataFrame]:
        block_of = {column: block for block, columns in _blocks(data).items() for column in columns}
        ranked = result.details["final_importances"]
        top = ranked[(ranked["rank"] <= self.top_predictors) & (ranked["weight"] != 0)]
        top = top.assign(block=top["feature"].map(block_of))
        shares = top.groupby([*KEYS, "block"], sort=False).size().reset_index(name="predictors")
        return {"top_predictors": top, "top_predictor_blocks": shares}

    def notes(self, data: Dataset) -> list[str]:
        alone = ["There is one block, so no gain is tested. Give more files, or --block."] * (len(_blocks(data)) == 1)
        return clinical_note(data) + alone


def _blocks(data: Dataset) -> dict[str, list[str]]:
    clinical = clinical_columns(data)
    return ({CLINICAL: clinical} if clinical else {}) | measured_blocks(data)
