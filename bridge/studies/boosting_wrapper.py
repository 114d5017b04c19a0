"""LogitBoost over a perceptron, with and without a best-first wrapper, against WEKA's usual classifiers."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from bridge import catalog, weka
from bridge.evaluation import Candidate, Folds, Preparation, make_folds
from bridge.evaluation.filters import AssociationFilter
from bridge.evaluation.paper_statistics import chi_square
from bridge.results import Result
from bridge.results.schema import KEYS, ORIGINAL, PUBLISHED, TWIN
from bridge.studies import examples
from bridge.studies.columns import snp_columns
from bridge.studies.protocol import Study, setting, steps
from bridge.tables import Dataset

WRAPPED = "logitboost-wrapper"


@dataclass(frozen=True)
class BoostingWrapper(Study):
    name = "boosting-wrapper"
    paper = "Prediction of Antidepressant Treatment Response and Remission Using an Ensemble Machine Learning Framework"
    method = (
        "LogitBoost over a multilayer perceptron was fitted with and without a forward best-first wrapper around "
        "the same learner, on the folds of WEKA's Experimenter."
    )
    main_model = WRAPPED
    tested = ("auc", "sensitivity", "specificity")

    outer_folds: int = setting(10, "folds", quick=5)
    repeats: int = setting(10, "repeats of the folds", quick=1)
    rounds: int = setting(10, "boosting rounds", quick=2)
    epochs: int = setting(500, "epochs of each perceptron", quick=20)
    learning_rate: float = setting(0.001, "the perceptron's rate; the paper took 0.002 for remission", quick=0.025)
    momentum: float = setting(0.01, "the perceptron's momentum")
    snps: int = setting(10, "SNPs to keep, by association with the outcome")
    full_wrapper: bool = setting(False, "nest the wrapper in every repeat, and in WEKA too, which takes days")

    def example(self) -> Dataset:
        return examples.diabetes(cutoff=140)

    def folds(self, data: Dataset, seed: int) -> Folds:
        """Seed 0 gives the Experimenter's runs 1 to 10."""
        return make_folds(weka.CrossValidation(self.outer_folds, self.repeats, seed=1 + seed * self.repeats), data)

    def line_up(self, data: Dataset, prepare: Preparation, seed: int) -> Iterator[Candidate]:
        perceptron = weka.MultilayerPerceptron(
            learning_rate=self.learning_rate, momentum=self.momentum, training_time=self.epochs
        )
        boosted = weka.LogitBoost(estimator=perceptron, num_iterations=self.rounds)
        wrapper, snps = weka.BestFirstWrapper(estimator=boosted), snp_columns(data)
        front = {"prepare": prepare.for_model(boosted)}
        scans = len(snps) > self.snps
        if scans:
            front["scan"] = AssociationFilter(self.snps, among=snps)

        nested = steps(**front, wrapper=wrapper, model=boosted)
        if self.full_wrapper:
            yield Candidate(WRAPPED, nested, ORIGINAL)
        else:
            yield Candidate(WRAPPED, catalog.twin(nested).set_params(wrapper__use_groups=True), TWIN, repeats=1)
        yield Candidate(WRAPPED, boosted, ORIGINAL, PUBLISHED, upfront=steps(**front, wrapper=wrapper))
        others = {
            "logitboost": boosted,
            "logistic": weka.Logistic(),
            "smo": weka.Classifier("smo"),
            "j48": weka.J48(),
            "naive-bayes": weka.NaiveBayes(),
            "random-forest": weka.RandomForest(),
            "perceptron": perceptron,
        }
        for name, model in others.items():
            yield Candidate(name, steps(**front, model=model), ORIGINAL)
            if scans:
                yield Candidate(name, model, ORIGINAL, PUBLISHED, upfront=steps(**front))

    def tables(self, result: Result, data: Dataset, prepare: Preparation) -> dict[str, pd.DataFrame]:
        counts = result.details["step_counts"].groupby([*KEYS, "repeat", "fold"], sort=False)["features"].last()
        chosen = result.selections.query("model == @WRAPPED and arm == @PUBLISHED")
        unscanned = snps if len(snps := snp_columns(data)) > self.snps else []
        dropped = [
            (toolchain, name, *map(float, chi_square(pd.crosstab(data.X[name], data.y))))
            for toolchain in result.summary.query("model == @WRAPPED and arm == @PUBLISHED")["toolchain"].unique()
            for name in data.X.columns.difference(
                [*chosen.loc[chosen["toolchain"] == toolchain, "feature"], *unscanned]
            )
            if name in data.categorical or data.X[name].nunique() <= 3
        ]
        return {
            "feature_counts": counts.groupby(KEYS, sort=False).agg(["mean", "min", "max"]).reset_index(),
            "dropped_features": pd.DataFrame(dropped, columns=["toolchain", "feature", "chi_square", "p"]),
        }

    def notes(self, data: Dataset) -> list[str]:
        notes = ["SMO's probabilities are 0 or 1, so its AUC is its balanced accuracy."]
        if not self.full_wrapper:
            notes.append("The nested wrapper ran on the first repeat only, as its twin, so it has no verdict.")
        if len(snp_columns(data)) <= self.snps:
            notes.append("No SNP was filtered out here, so only the wrapper has a published arm.")
        return notes
