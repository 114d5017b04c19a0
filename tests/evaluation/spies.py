"""Estimators that write down what they were fitted on, in a file that every process can reach."""

import json
import os
import signal
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from bridge.results.schema import TABLES


def table(rows=60, columns=6, seed=0):
    """Two classes. The column `tag` tells a spy which row it holds."""
    generator = np.random.default_rng(seed)
    X = pd.DataFrame(generator.normal(size=(rows, columns))).add_prefix("f")
    y = pd.Series(np.where(X["f0"] - X["f1"] / 2 + generator.normal(size=rows) > 0, "case", "control"), name="status")
    X["tag"] = (np.arange(rows) + 0.5) / 1000
    return X, y


def note(log, who, X, **more):
    rows = np.round(np.asarray(X)[:, -1] * 1000 - 0.5, 6).tolist()
    with Path(log).open("a") as file:
        file.write(json.dumps({"who": who, "rows": rows, "pid": os.getpid(), **more}) + "\n")


def fits(log, who=None):
    lines = Path(log).read_text().splitlines() if Path(log).exists() else []
    return [fit for fit in map(json.loads, lines) if who in (None, fit["who"])]


def assert_same_results(first, second):
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name), check_exact=True, obj=name)
    assert first.details.keys() == second.details.keys()
    for name in first.details:
        pd.testing.assert_frame_equal(first.details[name], second.details[name], check_exact=True, obj=name)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class SpyStep(TransformerMixin, BaseEstimator):
    def __init__(self, log=None, who="step", setting=0):
        self.log, self.who, self.setting = log, who, setting

    def fit(self, X, y=None, groups=None):
        note(self.log, self.who, X, groups=None if groups is None else list(map(int, groups)))
        self.fitted_ = True
        return self

    def transform(self, X):
        return X


class SpyModel(GaussianNB):
    """Once `log` holds `limit` fits, it waits for as long as a file named `hold` lies beside it."""

    def __init__(self, log=None, who="model", var_smoothing=1e-9, limit=None):
        super().__init__(var_smoothing=var_smoothing)
        self.log, self.who, self.limit = log, who, limit

    def fit(self, X, y):
        note(self.log, self.who, X)
        if self.limit and len(fits(self.log)) > self.limit:
            wait_until(lambda: not Path(self.log).with_name("hold").exists())
        return super().fit(X, y)


class Fragile(LogisticRegression):
    """Fails whenever row 0 is held out."""

    def fit(self, X, y):
        if np.asarray(X)[:, -1].min() > 0.001:
            raise ValueError("row 0 is missing")
        return super().fit(X, y)


class Deadly(GaussianNB):
    def fit(self, X, y):
        os.kill(os.getpid(), signal.SIGKILL)
