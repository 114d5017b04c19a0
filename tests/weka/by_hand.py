"""Data for the WEKA tests, and WEKA's command line run on ARFF files that none of our code wrote."""

import csv
import shlex

import numpy as np
import pandas as pd
from scipy.io.arff import loadarff
from sklearn.datasets import load_wine

from tests.oracles import run_weka

PREDICTIONS = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 30"


def mixed(classes=3, rows=120):
    """Wine, with two categorical columns and gaps. With no classes, the outcome is its alcohol."""
    wine = load_wine(as_frame=True).frame.sample(frac=1, random_state=0).reset_index(drop=True)[:rows]
    X = wine[["malic_acid", "ash", "magnesium", "proanthocyanins"]].copy()
    X["hue"] = pd.qcut(wine["hue"], 3, labels=["pale", "deep", "mid"])
    X["phenols"] = pd.qcut(wine["total_phenols"], 2, labels=["low", "high"])
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.05)
    if not classes:
        return X, wine["alcohol"]
    labels = ["c", "a", "b"][:classes]
    return X, pd.Series(pd.Categorical.from_codes((wine["target"] + 1) % 3 % classes, labels), name="kind")


def read_arff(path):
    records, meta = loadarff(path)
    table = pd.DataFrame(records)
    for name in meta.names():
        if meta[name][0] == "nominal":
            levels = [level.strip("' ") for level in meta[name][1]]
            text = table[name].str.decode("utf-8").str.strip("' ")
            table[name] = pd.Categorical(text.where(text != "?"), categories=levels)
    return table.iloc[:, :-1], table.iloc[:, -1]


def write_arff(path, table, weights=None):
    lines = ["@relation data"]
    for name, column in table.items():
        kind = "{" + ",".join(column.cat.categories) + "}" if column.dtype == "category" else "numeric"
        lines.append(f"@attribute {name} {kind}")
    if weights is not None:
        table = table.assign(weight=[f"{{{weight}}}" for weight in weights])
    path.write_text("\n".join([*lines, "@data", table.to_csv(header=False, index=False, na_rep="?")]))
    return path


def run(command, *options):
    scheme, *own = shlex.split(command)
    return run_weka(scheme, *options, *own)


def parse_predictions(text, y):
    """Numbers, or probabilities with the classes sorted."""
    lines = text[text.index("inst#") :].strip().split("\n\n")[0].splitlines()[1:]
    if y.dtype != "category":
        return np.array([float(row[2]) for row in csv.reader(lines)])
    count = len(y.cat.categories)
    values = [[float(cell.lstrip("*")) for cell in line.split(",")[-count:]] for line in lines]
    return np.array(values)[:, y.cat.categories.argsort()]


def predictions_by_hand(command, X, y, train, folder, weights=None):
    """Fit on the first `train` rows, and predict the rest."""
    table = X.assign(**{y.name: y})
    files = write_arff(folder / "train.arff", table[:train], weights), write_arff(folder / "test.arff", table[train:])
    return parse_predictions(run(command, "-t", files[0], "-T", files[1], "-classifications", PREDICTIONS), y)


def outputs(model, X):
    return model.predict_proba(X) if hasattr(model, "predict_proba") else model.predict(X)
