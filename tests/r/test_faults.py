"""What goes wrong inside R itself."""

import shutil

import pytest

from bridge import r
from bridge.errors import SetupError, ToolError, WorkerDied
from bridge.r import session
from tests.r.tables import AMOUNT, NUMBERS, TWO, assert_equal

FAULTY = """
accepted <- function(args, data) "fault"
model_call <- function(args, data) {
  endless <- function() { options(expressions = 500000); lapply(1, function(i) endless()) }
  switch(args$fault, quit = quit("no"), stack = endless(), prompt = menu(c("yes", "no")))
}
"""


class Faulty(r.LmRegressor):
    _script = "faulty"


@pytest.fixture(scope="module", autouse=True)
def scripts_with_a_faulty_one(tmp_path_factory):
    folder = shutil.copytree(session.SCRIPTS, tmp_path_factory.mktemp("r") / "r_scripts")
    (folder / "faulty.R").write_text(FAULTY)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(session, "SCRIPTS", folder)
        session.worker.stop()
        yield
        session.worker.stop()


@pytest.mark.parametrize(("fault", "message"), [("stack", "stack"), ("prompt", "non-interactively")])
def test_deep_recursion_and_prompts_are_errors_that_r_survives(fault, message):
    r.LmRegressor().fit(NUMBERS, AMOUNT)
    before = session.worker.pid
    with pytest.raises(ToolError, match=message):
        Faulty(extra={"fault": fault}).fit(NUMBERS, AMOUNT)
    assert session.worker.pid == before


def test_models_outlive_rs_quit():
    models = [r.GlmnetRegressor(lam=0.1), r.KsvmRegressor(), r.CvstKernelRidge(), r.RandomForestRegressor(ntree=5)]
    before = [model.fit(NUMBERS, AMOUNT).predict(NUMBERS) for model in models]
    with pytest.raises(WorkerDied):
        Faulty(extra={"fault": "quit"}).fit(NUMBERS, AMOUNT)
    assert_equal([model.predict(NUMBERS) for model in models], before)


def test_an_r_error_carries_its_message():
    with pytest.raises(ToolError, match="y is constant"):
        r.GlmnetRegressor(lam=0.1).fit(NUMBERS, AMOUNT * 0)


def test_a_missing_package_names_the_command_that_adds_it():
    with pytest.raises(SetupError, match="replibridge setup --add evtree"):
        r.CaretClassifier("evtree").fit(NUMBERS, TWO)
    assert session.worker.pid is None
