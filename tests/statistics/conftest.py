import numpy as np
import pandas as pd
import pytest

from tests.oracles import run_r


@pytest.fixture
def in_r(tmp_path):
    """Run R with a table as `d`; each call of `show` there comes back as an array."""

    def run(code, table=None):
        start = 'show <- function(...) cat(sprintf("%.17g", as.numeric(c(...))), "\\n")\n'
        if table is not None:
            table.to_csv(tmp_path / "d.csv", index=False, na_rep="NA", float_format="%.17g")
            start += 'd <- read.csv("d.csv", stringsAsFactors = TRUE)\n'
        lines = run_r(start + code, tmp_path).replace("NA", "nan").splitlines()
        return [np.array(line.split(), dtype=float) for line in lines]

    return run


@pytest.fixture
def patients():
    """Ties, gaps, skew, a far origin, a constant, a dependent column and categories; three kinds of outcome."""
    random = np.random.default_rng(3)
    n = 90
    level = random.normal(size=n)
    table = pd.DataFrame(
        {
            "age": random.normal(50, 10, n),
            "sex": pd.Categorical(random.choice(["f", "m"], n)),
            "marker": level + random.normal(size=n),
            "tied": (level + random.normal(size=n)).round(),
            "gappy": np.where(random.random(n) < 0.2, np.nan, level + 2 * random.normal(size=n)),
            "skewed": random.lognormal(0, 2, n),
            "far": 1e5 + random.normal(size=n),
            "constant": 0.1,
            "site": pd.Categorical(random.choice(["a", "b", "c", None], n, p=[0.5, 0.35, 0.1, 0.05])),
        }
    )
    return table.assign(
        months=table["age"] * 12,
        number=level,
        two=np.where(level > 0.3, "yes", "no"),
        three=np.array(["a", "b", "c"])[np.digitize(level, [-0.5, 0.6])],
    )
