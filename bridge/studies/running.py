"""Runs a study's declaration in one toolchain or both."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from importlib.util import find_spec
from typing import Any

import pandas as pd

from bridge import catalog
from bridge.comparison import judge
from bridge.errors import InputError, unknown
from bridge.evaluation import Candidate, Execution, Preparation, claim_folder, run_candidates
from bridge.evaluation.cohort import cohort_table
from bridge.evaluation.paper_statistics import pooled_summary
from bridge.evaluation.run import checked_seed
from bridge.evaluation.summary import summarise
from bridge.results import Result
from bridge.results.combining import stack
from bridge.results.folder import Location
from bridge.results.schema import ORIGINAL, TWIN
from bridge.studies.columns import described_columns
from bridge.studies.protocol import Study
from bridge.studies.registry import study_named
from bridge.tables import Dataset, as_dataset

TOOLCHAINS = {"both": (ORIGINAL, TWIN), ORIGINAL: (ORIGINAL,), TWIN: (TWIN,)}
QUICK = "quick run, with fewer repeats and smaller grids than the protocol's"
NO_KERAS = "The Keras network ran only as its twin, as the `keras` extra is not installed."


def study(
    name: Any,
    X: Any = None,
    y: Any = None,
    *,
    toolchain: str = "both",
    quick: bool = False,
    models: Sequence[str] | None = None,
    groups: Any = None,
    positive: Any = None,
    blocks: Any = None,
    covariates: Any = None,
    keep: Any = (),
    preparation: Preparation | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = -1,
    permutations: int = 0,
    out: Location | None = None,
    scheduler: Any = None,
    progress: bool = False,
    **settings: Any,
) -> Result:
    """Run a paper's whole protocol on a table, or with no table on the study's example.

    `toolchain` is "both", "original" or "sklearn". `models` picks a part of the line-up. Any further argument is one
    of the study's own settings. The rest are as in `evaluate`.
    """
    protocol, seed = study_named(name).configured(settings, quick), checked_seed(random_state)
    if toolchain not in TOOLCHAINS:
        raise unknown("toolchain", toolchain, TOOLCHAINS)
    table = protocol.example() if X is None else X
    data = as_dataset(table, y, groups=groups, positive=positive, blocks=blocks, covariates=covariates, keep=keep)
    protocol.check(data)
    prepare, execution = preparation or Preparation(), Execution(n_jobs, scheduler, progress, out)
    runs = [
        (part, protocol.folds(part, seed), _line_up(list(protocol.line_up(part, prepare, seed)), models, toolchain))
        for part in protocol.outcomes(data)
    ]
    plans = [(folds.key, candidates) for _, folds, candidates in runs]
    identity = {"data": data, "study": protocol.name, "models": plans, "seed": seed, "permutations": permutations}
    with nullcontext() if out is None else claim_folder(out, identity):
        parts = []
        for part, folds, candidates in runs:
            run = run_candidates(
                candidates, part, folds, execution=execution, random_state=seed, permutations=permutations
            )
            run.agreement = judge(run, execution)
            _add_the_papers_outputs(run, protocol, part, prepare)
            parts.append(run)
        result = Result.combine(parts)
        if quick:
            result.summary["note"] = (QUICK + "; " + result.summary["note"].fillna("")).str.removesuffix("; ")
        lacks_keras = toolchain != TWIN and "keras" in set(result.summary["model"]) and not find_spec("keras")
        result.provenance["study"] = {
            **{about: getattr(protocol, about) for about in ("name", "paper", "method", "main_model")},
            "settings": asdict(protocol),
            "quick": quick,
            "toolchain": toolchain,
            "models": list(dict.fromkeys(result.summary["model"])),
            "notes": protocol.notes(data) + [NO_KERAS] * lacks_keras,
        }
        if out is not None:
            result.save(out)
            result.report(out)
    return result


def _line_up(declared: list[Candidate], models: Sequence[str] | None, toolchain: str) -> list[Candidate]:
    names = list(dict.fromkeys(candidate.model for candidate in declared))
    wanted = names if models is None else [models] if isinstance(models, str) else list(models)
    for name in set(wanted).difference(names):
        raise unknown("model in this study", name, names)
    if not wanted:
        raise InputError("A study needs at least one model; none was given.")
    return [side for candidate in declared if candidate.model in wanted for side in _sides(candidate, toolchain)]


def _sides(candidate: Candidate, toolchain: str) -> Iterator[Candidate]:
    if candidate.toolchain != ORIGINAL:
        yield candidate
        return
    tools = {original.tool for original in catalog.originals_in(candidate.estimator)}
    sides = (TWIN,) if "Keras" in tools and not find_spec("keras") else TOOLCHAINS[toolchain]
    if ORIGINAL in sides:
        yield candidate
    if TWIN in sides:
        estimator, upfront = catalog.replace_originals([candidate.estimator, candidate.upfront], catalog.twin)
        yield replace(candidate, toolchain=TWIN, estimator=estimator, upfront=upfront)


def _add_the_papers_outputs(result: Result, protocol: Study, data: Dataset, prepare: Preparation) -> None:
    if protocol.tested:
        summarise(result, protocol.tested)
    if protocol.pools:
        result.summary = stack([result.summary, pooled_summary(result)])
    tables = {"cohort": cohort_table(data.X[described_columns(data)], data.y), **protocol.tables(result, data, prepare)}
    for name, table in tables.items():
        outcome = pd.DataFrame(
            {} if "outcome" in table else {"outcome": result.summary["outcome"].iloc[0]}, index=table.index
        )
        result.details[name] = pd.concat([outcome, table], axis=1).reset_index(drop=True)
