"""Tables for WEKA's command line, and its printed answers as arrays."""

import csv
import re

import numpy as np
import pandas as pd

from tests.oracles import run_weka

BAYES = "weka.classifiers.bayes.NaiveBayes"
BOOST = "weka.classifiers.meta.LogitBoost"
NETWORK = "weka.classifiers.functions.MultilayerPerceptron"
STUMP = "weka.classifiers.trees.DecisionStump"
PREDICTIONS = "weka.classifiers.evaluation.output.prediction.CSV -decimals 17 -distribution"


def write_arff(path, X, y, weights=None):
    table = pd.DataFrame(X).assign(outcome=y)
    lines, cells = ["@relation table"], []
    for position, (_, column) in enumerate(table.items()):
        if isinstance(column.dtype, pd.CategoricalDtype):
            kind = "{" + ",".join(f"v{code}" for code in range(len(column.cat.categories))) + "}"
            cells.append(["?" if code < 0 else f"v{code}" for code in column.cat.codes])
        else:
            kind = "numeric"
            cells.append(["?" if np.isnan(value) else repr(float(value)) for value in column])
        lines.append(f"@attribute a{position} {kind}")
    if weights is not None:
        cells.append([f"{{{float(weight)!r}}}" for weight in weights])
    path.write_text("\n".join([*lines, "@data", *map(",".join, zip(*cells, strict=True))]) + "\n")
    return path


def printed_rows(output):
    body = output[output.index("inst#") :].split("\n\n")[0]
    return list(csv.reader(body.splitlines()))[1:]


def printed_predictions(output, y):
    """Probabilities in the order of y's categories, or numbers."""
    rows = printed_rows(output)
    if isinstance(y.dtype, pd.CategoricalDtype):
        return np.array([[float(cell.lstrip("*")) for cell in row[4 : 4 + len(y.cat.categories)]] for row in rows])
    return np.array([float(row[2]) for row in rows])


def held_out(folder, command, X, y, train, weights=None):
    """WEKA's predictions for the rows after the first `train`."""
    scheme, *options = command.split()
    files = (
        *("-t", write_arff(folder / "train.arff", X[:train], y[:train], weights)),
        *("-T", write_arff(folder / "test.arff", X[train:], y[train:])),
    )
    return printed_predictions(run_weka(scheme, *files, "-classifications", PREDICTIONS, *options), y)


def mixed_table(rows=90, classes=2, seed=0, missing=0.08):
    """Numbers, whole numbers, a constant, and categories with two, three and unused levels. No classes: a number."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.normal(50, 10, rows),
            "sex": pd.Categorical(random.choice(["m", "f"], rows), ["m", "f"]),
            "dose": random.integers(0, 4, rows).astype(float),
            "snp": pd.Categorical(random.choice(["AA", "AG", "GG"], rows), ["GG", "AG", "TT", "AA"]),
            "batch": 7.0,
            "marker": random.lognormal(size=rows),
        }
    )
    signal = (X.age - 50) / 10 + (X.snp == "AG") * 1.5 - (X.sex == "f") + random.normal(size=rows)
    y = pd.qcut(signal, classes, labels=list("abcde")[:classes]) if classes else signal
    return X.mask(random.random(X.shape) < missing), y


def wrapper_search(folder, X, y, learner, search="", options=""):
    """WEKA's chosen columns, and the merit of every subset that it tried after the first."""
    scheme, *settings = learner.split()
    output = run_weka(
        *("weka.attributeSelection.WrapperSubsetEval", "-i", write_arff(folder / "table.arff", X, y)),
        *("-s", f"weka.attributeSelection.BestFirst -Z {search}", *options.split(), "-B", scheme, "--", *settings),
    )
    tried = re.findall(r"Group: (.*)\nMerit: (.*)", output)
    chosen = re.search(r"Selected attributes: ([\d,]*)", output)[1]
    return _positions(chosen), {_positions(group): float(merit) for group, merit in tried}


def _positions(text):
    return tuple(int(number) - 1 for number in re.findall(r"\d+", text))
