"""The engine: candidates, data and folds in, one Result out."""

import platform
import re
import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn import clone, get_config

from bridge.errors import InputError, listing
from bridge.evaluation.cache import packed
from bridge.evaluation.candidates import Candidate
from bridge.evaluation.execution import Execution, execute
from bridge.evaluation.fingerprint import Fingerprinter, call_of, fingerprint
from bridge.evaluation.folds import Folds, require_count
from bridge.evaluation.ledger import Ledger
from bridge.evaluation.pipelines import is_estimator, parts_of, seeded
from bridge.evaluation.progress import say
from bridge.evaluation.rows import Outcome, Rows
from bridge.evaluation.summary import permutation_tests, summarise
from bridge.evaluation.tabulating import null_scores, tabulate
from bridge.evaluation.tasks import Entrant, Plan
from bridge.results import Result
from bridge.results.combining import stack
from bridge.results.folder import Location, hold, work_folder
from bridge.results.pickles import Pickles
from bridge.results.schema import FORMAT_VERSION, KEYS
from bridge.tables import Dataset

PACKAGES = ("replibridge", "scikit-learn", "numpy", "scipy", "pandas", "numba")
SEEDS = 2**31  # R and Java take no larger ones


def claim_folder(out: Location, identity: Mapping[str, Any]) -> AbstractContextManager[Path]:
    """Lock an output folder for the run that `identity` describes: its data, models and settings, as any objects.

    A folder with another run or the user's own files is refused. One with the same run is resumed.
    """
    return hold(out, {name: fingerprint(_identifying(value)) for name, value in identity.items()})


def run_candidates(
    candidates: Iterable[Candidate],
    data: Dataset,
    folds: Folds,
    *,
    execution: Execution | None = None,
    random_state: int = 0,
    permutations: int = 0,
    final: bool = True,
) -> Result:
    """Test every candidate on every fold, on `permutations` permuted outcomes too, and fit it on all rows."""
    execution, seed = execution or Execution(), checked_seed(random_state)
    require_count("permutations", permutations, 0)
    line_up = [_seeded(candidate, seed) for candidate in candidates]
    _check(line_up, data, folds)
    data = replace(data)  # its tables may have been changed since it last described itself
    rows = Rows.of(data.X, data.y, data.groups)
    outcome = Outcome.of(data.y, data.task == "classification", data.positive)
    versions = {"python": platform.python_version(), **{name: version(name) for name in PACKAGES}}
    config = get_config() | {"enable_metadata_routing": False}  # the engine routes the groups itself
    basis = fingerprint(rows.key, outcome, seed, versions, config["transform_output"])
    met = Fingerprinter()
    entrants = [_entrant(candidate, folds, basis, met) for candidate in line_up]
    folder = None if execution.folder is None else work_folder(execution.folder)
    ledger = Ledger(Plan(entrants, rows, outcome, seed, folder, config), permutations, final)
    tasks = ledger.first_tasks()
    if execution.progress and ledger.records:
        say(f"Resuming: {len(ledger.records):,} finished fits were found.")
    execute(ledger.plan, tasks, ledger.collect, execution, list(met.own_code.values()))

    result, name = tabulate(ledger), str(rows.y.name)
    inputs = {name: data} | {candidate.keys(name): candidate for candidate in line_up}
    result.inputs = Pickles({key: content for key, value in inputs.items() if (content := packed(value))})
    result.provenance = {
        "format_version": FORMAT_VERSION,
        "versions": versions | met.versions,
        "seed": seed,
        "calls": [_calls(candidate, name) for candidate in line_up],
        "data_hash": data.fingerprint,
        "folds_hash": folds.key,
        "outcomes": {name: asdict(outcome)},
        "data": data.describe(),
        "folds": folds.description,
        "folds_by_arm": {candidate.arm: (candidate.folds or folds).description for candidate in line_up},
        "settings": {"permutations": permutations},
    }
    summarise(result)
    if permutations and len(null := null_scores(ledger)):
        result.tests = stack([result.tests, permutation_tests(result, null)])
    return result


def checked_seed(random_state: int | None) -> int:
    """None draws a seed, so that the Result can still say how to repeat it."""
    if random_state is None:
        return secrets.randbelow(SEEDS)
    require_count("The seed", random_state, 0)
    if random_state >= SEEDS:
        raise InputError(f"The seed must be below {SEEDS:,}; got {random_state:,}.")
    return int(random_state)


def _identifying(value: Any) -> Any:
    """Without what a run ignores, such as what a model learned before it was handed in."""
    if isinstance(value, Dataset):
        return value.X, value.y, value.groups, value.positive
    if isinstance(value, list | tuple):
        return [_identifying(item) for item in value]
    if isinstance(value, Candidate):
        return _identifying(list(vars(value).values()))
    if isinstance(value, Folds):
        return value.key
    return clone(value) if is_estimator(value) else value


def _seeded(candidate: Candidate, seed: int) -> Candidate:
    upfront = None if candidate.upfront is None else seeded(candidate.upfront, seed)
    columns = None if candidate.columns is None else list(candidate.columns)
    return replace(candidate, estimator=seeded(candidate.estimator, seed), upfront=upfront, columns=columns)


def _check(line_up: list[Candidate], data: Dataset, folds: Folds) -> None:
    if not line_up:
        raise InputError("A run needs at least one model; none was given.")
    if twice := [keys[0] for keys, count in Counter(c.keys("") for c in line_up).items() if count > 1]:
        raise InputError(f"Each model needs a name of its own, but {listing(twice)} is used twice.")
    by_arm: dict[str, str] = {}
    for candidate in line_up:
        key = (candidate.folds or folds).key
        if by_arm.setdefault(candidate.arm, key) != key:
            raise InputError(f"All models of an arm must share their folds, but {candidate.model!r} has others.")
        if len(absent := pd.Index(candidate.columns or []).difference(data.X.columns)):
            raise InputError(f"{candidate.model!r} asks for columns that the data lack: {listing(absent)}.")


def _entrant(candidate: Candidate, folds: Folds, basis: str, met: Fingerprinter) -> Entrant:
    own = candidate.folds or folds
    key = met.key((basis, own.key, candidate.estimator, candidate.upfront, candidate.columns))
    kept = [fold for fold in own if candidate.repeats is None or fold.repeat < candidate.repeats]
    return Entrant(candidate, kept, key)


def _calls(candidate: Candidate, outcome: str) -> dict[str, Any]:
    originals = [part for part in parts_of([candidate.upfront, candidate.estimator]) if hasattr(part, "tool")]
    return {
        **dict(zip(KEYS, candidate.keys(outcome), strict=True)),
        "estimator": re.sub(r" at 0x[0-9a-f]+", "", " ".join(repr(candidate.estimator).split())),
        "calls": [call for call in dict.fromkeys(map(call_of, originals)) if call],
    }
