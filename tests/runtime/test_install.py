import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from bridge.errors import InputError, SetupError
from bridge.runtime import install, toolchain

SMALL = ["zlib"]
INSTALL = [sys.executable, "-c", f"from bridge.runtime import install; print(install.ensure('Small', {SMALL}, 1))"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home that shares only the downloads of the real one."""
    downloads = install.home() / "downloads"
    downloads.mkdir(parents=True, exist_ok=True)
    home = tmp_path / "a fólder"
    home.mkdir()
    (home / "downloads").symlink_to(downloads)
    monkeypatch.setenv("REPLIBRIDGE_HOME", str(home))
    return home


def test_an_unreachable_channel_names_the_remedy_and_leaves_nothing(home, monkeypatch):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("REPLIBRIDGE_CHANNEL", f"http://127.0.0.1:{unserved.getsockname()[1]}/conda-forge")
        with pytest.raises(SetupError, match=r"replibridge setup.*REPLIBRIDGE_CHANNEL"):
            install.ensure("Small", SMALL, 1)
    assert not install.prefix_for("Small", SMALL).exists()


def test_concurrent_installs_give_one_whole_prefix(home):
    runs = [subprocess.Popen(INSTALL, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert len({run.communicate()[0] for run in runs}) == 1
    assert [run.returncode for run in runs] == [0, 0]
    assert (install.prefix_for("Small", SMALL) / "include" / "zlib.h").exists()


def test_r_installs_after_a_killed_install_and_runs_from_a_path_with_a_space(home):
    command = [sys.executable, "-c", "from bridge.runtime import toolchain; toolchain.rscript()"]
    with subprocess.Popen(command, start_new_session=True) as first:
        while first.poll() is None and not (home / "staging" / "lib").exists():
            time.sleep(0.01)
        os.killpg(first.pid, signal.SIGKILL)
    assert not install.prefix_for("R", toolchain.r_specs()).exists()
    code = "cat(requireNamespace('CVST'), requireNamespace('spls'))"
    assert subprocess.check_output([toolchain.rscript(), "-e", code], env=toolchain.r_environment(home)) == b"TRUE TRUE"


def test_a_package_name_stays_a_name(home):
    with pytest.raises(InputError, match="letters"):
        toolchain.add_r_packages(["ranger; rm"])


def test_a_wrong_r_setting_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("REPLIBRIDGE_R", str(tmp_path / "nowhere"))
    with pytest.raises(SetupError, match="REPLIBRIDGE_R"):
        toolchain.rscript()
