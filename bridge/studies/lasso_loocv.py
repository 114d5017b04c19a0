"""A rank test, a correlation filter and the lasso choose features for four classifiers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.base import clone

from bridge import r
from bridge.evaluation import Candidate, Folds, Preparation, make_folds
from bridge.evaluation.cohort import group_means
from bridge.evaluation.filters import Among, MannWhitneyFilter
from bridge.results import Result
from bridge.results.schema import ALL_BLOCKS, ORIGINAL, PUBLISHED
from bridge.studies import examples
from bridge.studies.columns import CLINICAL, clinical_columns, clinical_note, in_table_order, measured_blocks
from bridge.studies.protocol import Study, setting, steps
from bridge.studies.steps import FlatAsCategory, SelectedBy
from bridge.tables import Dataset


@dataclass(frozen=True)
class LassoLoocv(Study):
    name = "lasso-loocv"
    paper = (
        "Prediction of Early Antidepressant Efficacy in Patients with Major Depressive Disorder Based on "
        "Multidimensional Features of rs-fMRI and P11 Gene DNA Methylation"
    )
    method = (
        "Non-clinical features were filtered by the Mann-Whitney test and by their mutual correlation. The clinical "
        "ones then joined them, and a lasso tuned for misclassification chose the features for each classifier."
    )
    main_model = "svm"
    most_classes = 2
    pools = True

    p_threshold: float = setting(0.1, "the P value under which a feature passes the Mann-Whitney test")
    correlation: float = setting(0.65, "the correlation over which one of two features is dropped")
    lasso_folds: int = setting(10, "cv.glmnet's folds")
    lasso_lambda: str = setting("min", "cv.glmnet's choice of penalty: min or 1se")
    trees: int = setting(500, "trees in the forest", quick=100)
    outer_folds: int = setting(10, "outer folds of the nested arm")
    repeats: int = setting(10, "repeats of the outer folds", quick=1)
    leave_one_out: bool = setting(False, "use leave-one-out in the nested arm too")

    def example(self) -> Dataset:
        return examples.breast_cancer(rows=120)

    def folds(self, data: Dataset, seed: int) -> Folds:
        if self.leave_one_out:
            return make_folds("loo", data)
        return make_folds(self.outer_folds, data, repeats=self.repeats, random_state=seed)

    def line_up(self, data: Dataset, prepare: Preparation, seed: int) -> Iterator[Candidate]:
        clinical, blocks = clinical_columns(data), measured_blocks(data)
        lasso = r.GlmnetClassifier(lam=self.lasso_lambda, nfolds=self.lasso_folds, type_measure="class")
        selection = {
            "prepare": clone(prepare).set_params(impute=prepare.impute or "mean"),
            "mann_whitney": Among(MannWhitneyFilter(self.p_threshold), always=clinical),
            "correlation": Among(r.FindCorrelation(cutoff=self.correlation), always=clinical),
            "lasso": SelectedBy(lasso),
        }
        models = {
            "svm": r.E1071Classifier(),
            "random-forest": r.RandomForestClassifier(ntree=self.trees),
            "naive-bayes": steps(flat=FlatAsCategory(), model=r.NaiveBayes()),
            "logistic": r.GlmClassifier(),
        }
        parts: dict[str, list[str] | None] = {ALL_BLOCKS: None}
        for block, columns in blocks.items() if len(blocks) > 1 else ():
            parts[f"{block} + {CLINICAL}" if clinical else block] = in_table_order(data, [*columns, *clinical])
        one_out = make_folds("loo", data)
        for part, own in parts.items():
            where: dict[str, Any] = {"toolchain": ORIGINAL, "blocks": part, "columns": own}
            for name, model in models.items():
                yield Candidate(name, steps(**selection, model=model), **where)
                yield Candidate(name, model, arm=PUBLISHED, folds=one_out, upfront=steps(**selection), **where)

    def tables(self, result: Result, data: Dataset, prepare: Preparation) -> dict[str, pd.DataFrame]:
        chosen = result.selections.query("arm == @PUBLISHED and blocks == @ALL_BLOCKS")["feature"].unique().tolist()
        if not chosen:
            return {}
        means = group_means(data.X[chosen], data.y)
        return {"group_means": means.assign(note="computed on all rows after selection, so optimistic")}

    def notes(self, data: Dataset) -> list[str]:
        return clinical_note(data)
