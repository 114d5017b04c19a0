import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from bridge.evaluation import cache
from bridge.evaluation.fingerprint import fingerprint
from tests.evaluation.spies import table

SOURCE = """
from sklearn.base import BaseEstimator, TransformerMixin
LIMIT = 1
def clip(X):
    return X.clip(max=LIMIT) if "a" in {"a", "b", "c"} else clip(X)
class Step(TransformerMixin, BaseEstimator):
    def __init__(self):
        super().__init__()
    def transform(self, X, power=2):
        return clip(X) ** power + 3
"""


def key_of(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return fingerprint(namespace["Step"]())


@pytest.mark.parametrize("change", [("+ 3", "+ 4"), ("power=2", "power=3"), ("max=", "min="), ("= 1", "= 2")])
def test_changed_code_changes_the_key(change):
    assert key_of(SOURCE) == key_of("# a comment\n" + SOURCE) != key_of(SOURCE.replace(*change))


def test_keys_are_the_same_in_another_process():
    script = SOURCE + "from bridge.evaluation.fingerprint import fingerprint\nprint(fingerprint(Step()))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == key_of(SOURCE)


def test_captured_and_learned_values_count():
    def scaled(factor):
        return FunctionTransformer(lambda X: X * factor)

    assert fingerprint(scaled(1)) == fingerprint(scaled(1)) != fingerprint(scaled(2))
    first, second = (FrozenEstimator(StandardScaler().fit(table(seed=seed)[0])) for seed in (0, 1))
    assert fingerprint(first) != fingerprint(second)


def test_jobs_do_not_count_but_tool_versions_do():
    forest = RandomForestClassifier
    assert fingerprint(forest(n_jobs=2, verbose=1)) == fingerprint(forest()) != fingerprint(forest(max_depth=2))
    older, newer = StandardScaler(), StandardScaler()
    vars(older).update(tool="R", versions=lambda: {"R": "4.4"})
    vars(newer).update(tool="R", versions=lambda: {"R": "4.5"})
    assert fingerprint(older) != fingerprint(newer)


def test_data_keys_follow_values_names_and_order_but_not_layout():
    X, _ = table()
    others = [X, X[::-1], X.iloc[:, ::-1], X.add_prefix("_"), X.assign(f0=np.nextafter(X["f0"], 9))]
    assert len({fingerprint(other) for other in others}) == len(others)
    assert fingerprint(np.asfortranarray(X)) == fingerprint(np.ascontiguousarray(X))


def test_the_cache_forgets_what_was_used_longest_ago():
    memory, half = cache.Cache(), int(cache.MEMORY_LIMIT / 2)
    memory.remember("a", 1, half)
    memory.remember("b", 2, half)
    memory.get("a")
    memory.remember("c", 3, half)
    assert [memory.get(key) for key in "abc"] == [1, None, 3]
