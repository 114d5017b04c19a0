"""A run that the tests stop from outside: python -m tests.evaluation.long_run FOLDER JOBS"""

import sys
from pathlib import Path

from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline

import bridge
from tests.evaluation.spies import SpyModel, table

FOLDS, FITS_BEFORE_HOLD = 8, 4


def run(folder, n_jobs=1, **options):
    model = make_pipeline(SelectKBest(k=3), SpyModel(str(folder / "log"), limit=FITS_BEFORE_HOLD))
    return bridge.evaluate(model, *table(), **{"cv": FOLDS, "n_jobs": n_jobs, "out": folder / "run", **options})


if __name__ == "__main__":
    run(Path(sys.argv[1]), int(sys.argv[2]))
