"""Small tables that Python and plain R both hold, bit for bit."""

import numpy as np
import pandas as pd

from tests.oracles import run_r

ROWS, TRAIN = 100, slice(0, 80)
TEST = slice(80, ROWS)

_random = np.random.default_rng(0)
# Multiples of 1/64 survive a CSV file exactly.
WIDE = pd.DataFrame(np.round(_random.normal(size=(ROWS, 150)) * 64) / 64).add_prefix("v")
NUMBERS = WIDE.iloc[:, :5] * [1, 4, 0.25, 2, 8]
MIXED = NUMBERS.assign(
    site=_random.choice(["north", "east", "west"], ROWS),
    dose=pd.Categorical(_random.choice(["low", "mid", "high"], ROWS), ["low", "mid", "high"]),
)
GAPPY = MIXED.mask(_random.random(MIXED.shape) < 0.1)
AMOUNT = np.round((WIDE.v0 - WIDE.v1 + (MIXED.site == "east") + _random.normal(size=ROWS)) * 64).to_numpy() / 64
TWO = np.where(AMOUNT > 0.3, "yes", "no")
THREE = np.array(["b", "c", "a"])[np.digitize(AMOUNT, [-0.4, 1])]
WEIGHTS = _random.integers(1, 4, ROWS).astype(float)

TABLES = {"numbers": NUMBERS, "wide": WIDE, "mixed": MIXED, "gappy": GAPPY}
OUTCOMES = {"amount": AMOUNT, "two": TWO, "three": THREE}

SET_UP = """
use <- function(table, outcome) {
  all <- read.csv(paste0(table, ".csv"), stringsAsFactors = TRUE, na.strings = "")
  if (!is.null(all$dose)) all$dose <- factor(all$dose, c("low", "mid", "high"))
  outcomes <- read.csv("outcomes.csv", stringsAsFactors = TRUE)[1:80, ]
  y <<- outcomes[[outcome]]
  w <<- outcomes$weights
  d <<- cbind(all[1:80, , drop = FALSE], y = y)
  newd <<- all[81:100, , drop = FALSE]
  design <- model.matrix(~ ., model.frame(~ ., all, na.action = na.pass))[, -1]
  x <<- design[1:80, ]
  newx <<- design[81:100, ]
  set.seed(7)
}
keep <- function(name, values) writeBin(as.double(unlist(values)), paste0(name, ".bin"))
"""


def by_hand(folder, cases):
    """Run {name: (table, outcome, code)} in one Rscript. Gives each code's last value, flattened by column."""
    for name, table in TABLES.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    pd.DataFrame({**OUTCOMES, "weights": WEIGHTS}).to_csv(folder / "outcomes.csv", index=False)
    steps = [f'use("{table}", "{y}"); keep("{name}", {{ {code} }})' for name, (table, y, code) in cases.items()]
    run_r(SET_UP + "\n".join(steps), folder)
    return {name: np.fromfile(folder / f"{name}.bin") for name in cases}


def fitted(model, table, outcome, **fit_params):
    return model.fit(TABLES[table][TRAIN], OUTCOMES[outcome][TRAIN], **fit_params)


def numbers_from(model, X):
    """The model's most telling numeric output."""
    method = next(name for name in ("predict_proba", "pairwise_decisions", "predict") if hasattr(model, name))
    return getattr(model, method)(X)


def assert_equal(ours, theirs):
    np.testing.assert_allclose(np.ravel(ours, order="F"), np.ravel(theirs, order="F"), rtol=0, atol=1e-12)
