"""A warm fit and predict through bridge.weka, against the same in a JVM that already holds the data.

The target is 1.2 times WEKA's own time, plus 5 ms, plus 1 ms for each MB sent.
"""

import os
import tempfile
from pathlib import Path

import jpype
import numpy as np

from benchmarks.timing import best_time, print_table, smoke
from bridge import weka
from bridge.runtime import toolchain

MODELS = {
    "NaiveBayes": weka.NaiveBayes(),
    "J48": weka.J48(),
    "Logistic": weka.Logistic(),
    "SMO": weka.SMO(),
    "RandomForest": weka.RandomForest(),
    "LogitBoost": weka.LogitBoost(),
}
# Rows, columns, timed runs and models. The large tables leave out the learners that take many seconds on them.
CASES = [
    (100, 20, 200, list(MODELS)),
    (1_000, 100, 5, list(MODELS)),
    (10_000, 500, 2, ["NaiveBayes"]),
    (100, 20_000, 3, ["NaiveBayes", "J48", "SMO", "RandomForest"]),
]


def instances(X, y):
    attribute, java_list = jpype.JClass("weka.core.Attribute"), jpype.JClass("java.util.ArrayList")
    attributes = [*(attribute(f"x{j}") for j in range(X.shape[1])), attribute("class", java_list(["0", "1"]))]
    data = jpype.JClass("weka.core.Instances")("data", java_list(attributes), len(X))
    data.setClassIndex(X.shape[1])
    for row in np.column_stack([X, y]):
        data.add(jpype.JClass("weka.core.DenseInstance")(1.0, jpype.JDouble[:](row)))
    return data


def measure(name, X, y, data, repeats):
    model = MODELS[name]

    def by_hand():
        classifier = jpype.JClass(model.scheme)()
        classifier.buildClassifier(data)
        return classifier.distributionsForInstances(data)

    def through_bridge():
        return model.fit(X, y).predict_proba(X)

    np.testing.assert_allclose(through_bridge(), np.array(by_hand()), rtol=0, atol=1e-12)
    own, ours = 1e3 * best_time(by_hand, repeats), 1e3 * best_time(through_bridge, repeats)
    allowed = 1.2 * own + 5 + 2 * X.nbytes / 1e6
    row = {"model": name, "table": f"{X.shape[0]:,} x {X.shape[1]:,}", "WEKA (ms)": own, "bridge (ms)": ours}
    return row | {"target (ms)": allowed, "of target": ours / allowed}


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(WEKA_HOME=home, JAVA_HOME=str(toolchain.java_home()))
        jpype.startJVM(*toolchain.java_options(Path(home)), classpath=toolchain.weka_classpath().split(os.pathsep))
        table = []
        for rows, columns, repeats, names in [(40, 5, 1, list(MODELS))] if smoke() else CASES:
            random = np.random.default_rng(0)
            X = random.normal(size=(rows, columns))
            y = (X[:, 0] + X[:, 1] + random.normal(size=rows) > 0).astype(int)
            data = instances(X, y)
            table += [measure(name, X, y, data, repeats) for name in names]
    print_table(table)


if __name__ == "__main__":
    main()
