"""The package is a good guest in a Python process: errors, output, threads, signals and forks."""

import logging
import multiprocessing
import os
import pickle
import re
import signal
import threading
from collections.abc import Callable
from pathlib import Path

import legwork
import pytest
from conftest import PROJECT, edited
from legwork import Stage, orders


def endless() -> Stage:
    """It would take minutes."""
    stage = Stage.load(edited("duration = 4", "duration = 30000"))
    stage.order(stage.actors, orders.Wander(5))
    return stage


def press_ctrl_c_once(condition: Callable[[], bool]) -> None:
    """From a Python thread, which can only act while the work has let go of the GIL."""
    # A shell's background job starts with the signal ignored.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def wait() -> None:
        while not condition():
            threading.Event().wait(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=wait, daemon=True).start()


def test_an_error_has_its_place_and_can_cross_processes() -> None:
    with pytest.raises(legwork.Error, match="did you mean `speed`") as caught:
        Stage.load(edited("speed = 1.0", "sped = 1.0"))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.path, error.line, error.column) == (Path("edited.toml").absolute(), 18, 28)
    assert str(error) == str(caught.value)

    Path("bad.bvh").write_text("HIERARCHY\nROOT a\n{\nOFFSET 0 x 0\n")
    with pytest.raises(legwork.Error) as caught:
        legwork.Target("bad.bvh")
    assert (caught.value.path, caught.value.line) == (Path("bad.bvh").absolute(), 4)

    with pytest.raises(legwork.Error, match=r"did you mean `walk\.toml`") as caught:
        Stage.load("wakl.toml")
    assert (caught.value.path, caught.value.line) == (Path("wakl.toml").absolute(), None)
    with pytest.raises(legwork.Error, match="from 1 to 1024"):
        Stage.load("walk.toml", threads=0)


def test_it_prints_nothing_and_shares_the_cache_of_bakes(
    capfd: pytest.CaptureFixture[str], caplog: pytest.LogCaptureFixture, monkeypatch: pytest.MonkeyPatch
) -> None:
    caplog.set_level(logging.INFO, "legwork")
    monkeypatch.setenv("LEGWORK_CACHE", "bakes")
    Stage.load("walk.toml").run()
    assert "baked" in caplog.text
    caplog.clear()
    Stage.load("walk.toml")
    assert caplog.text == ""
    monkeypatch.setenv("LEGWORK_CACHE", "walk.toml")
    with pytest.warns(legwork.InputWarning, match="not cached"):
        Stage.load("walk.toml")
    assert capfd.readouterr() == ("", "")


def test_a_run_lets_other_threads_work_hears_ctrl_c_and_can_go_on() -> None:
    # The command line takes Ctrl-C over when it first writes a file.
    legwork.retarget("scenes/motions/walk.bvh", to="scenes/motions/stand.bvh").save("walk.glb")
    stage, unbroken = endless(), endless()
    press_ctrl_c_once(lambda: stage.frames_done > 0)
    with pytest.raises(KeyboardInterrupt):
        stage.run()
    assert 0 < stage.frames_done < stage.frames
    stage.step()
    while unbroken.frames_done < stage.frames_done:
        unbroken.step()
    assert stage.digest == unbroken.digest


def test_an_export_hears_ctrl_c_and_leaves_nothing(capfd: pytest.CaptureFixture[str]) -> None:
    stage = endless()
    press_ctrl_c_once(Path("out").exists)
    with pytest.raises(KeyboardInterrupt):
        stage.export("out/long.poses", fps=1)
    assert (list(Path("out").iterdir()), capfd.readouterr()) == ([], ("", ""))
    with pytest.raises(legwork.Error, match="interrupted"):
        stage.step()


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_stage_goes_on_in_a_forked_child() -> None:
    stage, fork = Stage.load("walk.toml"), multiprocessing.get_context("fork")
    stage.step()

    def finish() -> None:
        stage.run()
        Path("digest").write_text(stage.digest)

    child = fork.Process(target=finish, daemon=True)
    child.start()
    child.join(120)
    stage.run()
    assert Path("digest").read_text() == stage.digest


@pytest.mark.parametrize("page", ["docs/guides/python.md", "crates/python/README.md"])
def test_the_examples_in_the_docs_run(page: str) -> None:
    examples = re.findall(r"^```python\n(.*?)^```", (PROJECT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert examples
    exec(compile("".join(examples), page, "exec"), {"__name__": "__main__"})
