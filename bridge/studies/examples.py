"""Real tables that scikit-learn ships, so that an example needs neither a download nor R."""

from dataclasses import replace
from typing import Any

from sklearn import datasets

from bridge.tables import Dataset, as_dataset


def breast_cancer(rows: int | None = None) -> Dataset:
    """Each of ten measures of cell nuclei comes in three kinds, which serve as blocks. `rows` draws a sample."""
    source = datasets.load_breast_cancer(as_frame=True)
    blocks = {kind: [name for name in source.data if kind in name] for kind in ("mean", "error", "worst")}
    X = source.data if rows is None else source.data.sample(rows, random_state=0).sort_index()
    data = as_dataset(X, _labels(source, "diagnosis")[X.index], positive="malignant", blocks=blocks)
    return _credited(data, "Wisconsin breast cancer (Wolberg, Street and Mangasarian)")


def diabetes(cutoff: float | None = None) -> Dataset:
    X, y = datasets.load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    X = X.set_axis(["age", "sex", "bmi", "blood pressure", "TC", "LDL", "HDL", "TC/HDL", "log TG", "glucose"], axis=1)
    y = (y if cutoff is None else (y >= cutoff).map({False: "slow", True: "fast"})).rename("progression")
    blocks = {"clinical": list(X.columns[:4]), "lipids": list(X.columns[4:9]), "glucose": ["glucose"]}
    data = as_dataset(X, y, positive=None if cutoff is None else "fast", blocks=blocks)
    return _credited(data, "diabetes progression (Efron, Hastie, Johnstone and Tibshirani)")


def wine() -> Dataset:
    source = datasets.load_wine(as_frame=True)
    return _credited(as_dataset(source.data, _labels(source, "cultivar")), "wine chemistry (Forina and others)")


def _labels(source: Any, name: str) -> Any:
    return source.target.map(dict(enumerate(source.target_names.tolist()))).rename(name)


def _credited(data: Dataset, credit: str) -> Dataset:
    return replace(data, notes=(*data.notes, f"Example data: {credit}, as scikit-learn ships it."))
