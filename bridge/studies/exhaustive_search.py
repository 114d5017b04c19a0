"""Every subset of a few features, scored by nearest neighbours and by a fuzzy SVM, against an F-test filter."""

from collections.abc import Iterator
from dataclasses import dataclass

from bridge import catalog, native, r
from bridge.evaluation import Candidate, Folds, Preparation, make_folds
from bridge.evaluation.filters import PairwiseTTestFilter
from bridge.results.schema import ORIGINAL, PUBLISHED
from bridge.studies import examples
from bridge.studies.protocol import Study, setting, steps
from bridge.studies.steps import BestPrefix
from bridge.tables import Dataset


@dataclass(frozen=True)
class ExhaustiveSearch(Study):
    name = "exhaustive-search"
    paper = (
        "Metabonomic analysis of hepatitis B virus-induced liver failure: identification of potential diagnostic "
        "biomarkers by fuzzy support vector machine"
    )
    method = (
        "Standardised features that passed a pairwise t-test were ranked by F score, or searched exhaustively for "
        "the subset with the best cross-validated accuracy under nearest neighbours or a linear fuzzy SVM."
    )
    main_model = "fsvm-search"
    tested = ("accuracy",)
    pools = True

    search_folds: int = setting(5, "folds that score a subset")
    outer_folds: int = setting(5, "outer folds of the nested arm")
    repeats: int = setting(3, "repeats of the outer folds", quick=1)
    p_threshold: float = setting(0.05, "the P value under which a feature passes the t-test")
    most_features: int = setting(20, "features searched at most, the best by F score", quick=12)
    neighbours: int = setting(4, "neighbours that vote")
    cost: float = setting(100.0, "the SVM's cost")

    def example(self) -> Dataset:
        return examples.wine()

    def folds(self, data: Dataset, seed: int) -> Folds:
        return make_folds(self.outer_folds, data, repeats=self.repeats, random_state=seed)

    def line_up(self, data: Dataset, prepare: Preparation, seed: int) -> Iterator[Candidate]:
        t_test = PairwiseTTestFilter(self.p_threshold, self.most_features)
        front = {"prepare": prepare, "scale": native.Standardise(), "t_test": t_test}
        # The paper's figure is the best subset's own score, so its search and its test share their folds.
        shared = make_folds(self.search_folds, data, random_state=seed)
        splits = [(fold.train, fold.test) for fold in shared]
        for name, model in {"knn": r.KnnClassifier(k=self.neighbours), "fsvm": r.FuzzyKsvm(C=self.cost)}.items():
            for way, search in {"search": native.ExhaustiveSearch, "f-test": BestPrefix}.items():
                nested, once = (search(catalog.twin(model), cv=cv) for cv in (self.search_folds, splits))
                yield Candidate(f"{name}-{way}", steps(**front, search=nested, model=model), ORIGINAL)
                upfront = steps(**front, search=once)
                yield Candidate(f"{name}-{way}", model, ORIGINAL, PUBLISHED, folds=shared, upfront=upfront)

    def notes(self, data: Dataset) -> list[str]:
        return ["The authors' code is not public. The search is native in both toolchains; R scores what it chose."]
