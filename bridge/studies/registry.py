"""Finds a study by its name, or in a user's own file."""

import inspect
import runpy
from pathlib import Path
from typing import Any

from bridge.errors import InputError, unknown
from bridge.studies.boosting_wrapper import BoostingWrapper
from bridge.studies.exhaustive_search import ExhaustiveSearch
from bridge.studies.hsic_lasso import HsicLasso
from bridge.studies.lasso_loocv import LassoLoocv
from bridge.studies.multi_omics import MultiOmics
from bridge.studies.protocol import Study

STUDIES: dict[str, type[Study]] = {
    kind.name: kind for kind in (HsicLasso, BoostingWrapper, ExhaustiveSearch, MultiOmics, LassoLoocv)
}


def study_named(name: Any) -> type[Study]:
    """`name` is one of `STUDIES`, a subclass of Study, or the path of a Python file that defines one."""
    if _is_study(name):
        return name
    if str(name).endswith(".py"):
        if not Path(name).is_file():
            raise InputError(f"There is no study file {str(name)!r}. Check its path.")
        defined = runpy.run_path(str(name), run_name="own_study").values()
        own = [value for value in defined if _is_study(value) and value.__module__ == "own_study"]
        if len(own) != 1:
            raise InputError(f"{name} must define one subclass of bridge.studies.Study; it defines {len(own)}.")
        return own[0]
    if name not in STUDIES:
        raise unknown("study", name, STUDIES)
    return STUDIES[name]


def _is_study(value: Any) -> bool:
    return inspect.isclass(value) and issubclass(value, Study)
