import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import bridge
from tests.report.reading import AWKWARD, Broken


@pytest.fixture(scope="session")
def awkward():
    """A run in which features, models, classes and the outcome all have names that could be taken for code."""
    generator = np.random.default_rng(0)
    y = pd.Series(np.tile(["<i>ill</i>", "=2+2"], 30), name="<b>$x^$</b>")
    X = pd.DataFrame(generator.normal(size=(60, 300))).add_prefix("noise ")
    X[AWKWARD] = generator.normal(size=(60, len(AWKWARD))) + 2.0 * (y == "=2+2").to_numpy()[:, None]
    models = {
        f"$m_{k}^$ <u>": make_pipeline(SelectKBest(k=k), LogisticRegression(max_iter=most))
        for k, most in [(len(AWKWARD), 100), (40, 1)]
    }
    return bridge.evaluate(models | {"broken": Broken()}, X, y, positive="=2+2", n_jobs=1)


@pytest.fixture(scope="session")
def awkward_page(awkward, tmp_path_factory):
    return awkward.report(tmp_path_factory.mktemp("awkward"))
