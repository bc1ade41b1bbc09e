"""Each test works in an empty folder. `LEGWORK` names the command line to compare with."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[3]

# Tests rely on its line numbers.
WALK = """\
duration = 4
fps = 30

[[level]]
box = [12, 0.2, 12]
at = [0, -0.1, 0]

[character.ant]
build = { legs = 6, bones = 3, leg_length = 1.0 }

[character.person]
build = { legs = 2 }

[[actor]]
name = "worker"
character = "ant"
at = [0, 0, -1]
walk = { to = [[0, 0, 1]], speed = 1.0 }

[[actor]]
name = "guard"
character = "person"
count = 3
line = [[4, 0, -3], [4, 0, 3]]
"""

CommandLine = Callable[..., str]


@pytest.fixture(autouse=True)
def desk(tmp_path: Path, tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LEGWORK_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    Path("scenes").symlink_to(PROJECT / "scenes")
    Path("walk.toml").write_text(WALK)


@pytest.fixture
def cli() -> CommandLine:
    """Runs the command line, and gives its results."""
    program = os.environ.get("LEGWORK", PROJECT / "target/debug/legwork-under-test")
    return lambda *words: subprocess.run([program, *words], check=True, capture_output=True, text=True).stdout


def edited(old: str, new: str) -> str:
    """The name of a scene that is the walk with some text replaced."""
    assert old in WALK
    Path("edited.toml").write_text(WALK.replace(old, new))
    return "edited.toml"
