"""A stage gives what the command line writes, and takes orders."""

import json
from pathlib import Path

import legwork
import numpy as np
import pytest
from conftest import WALK, CommandLine, edited
from legwork import Stage, orders


@pytest.mark.parametrize("scene", ["walk.toml", "scenes/limp_limb.toml", "scenes/layers.toml"])
def test_the_digest_is_the_command_lines_by_any_steps_and_threads(scene: str, cli: CommandLine) -> None:
    whole, stepped = Stage.load(scene), Stage.load(Path(scene), threads=1)
    whole.run()
    stepped.step()
    assert list(stepped.play()) == list(range(1, stepped.frames))
    assert whole.digest == stepped.digest
    assert f"digest {whole.digest}\n" in cli("run", scene, "--only", "report")


def test_actors_stances_and_events_agree_with_the_report(cli: CommandLine) -> None:
    cli("run", "walk.toml", "--only", "report")
    report, stage = json.loads(Path("out/report.json").read_text()), Stage.load("walk.toml")
    worker, planted, events = stage.actor("worker"), [], []
    for _ in stage.play():
        planted.append(worker.planted)
        events += [event for event in stage.events if event.actor is worker]

    assert (stage.fps, stage.frames) == (report["fps"], report["frames"])
    assert [(it.name, it.character, it.status) for it in stage.actors] == [
        (it["name"], it["character"], it["status"]) for it in report["actors"]
    ]
    for index, leg in enumerate(report["actors"][0]["legs"]):
        assert worker.legs[index] == leg["name"]
        down = [frame for first, last in leg["stance"] for frame in range(first, last + 1)]
        assert np.flatnonzero(np.array(planted)[:, index]).tolist() == down
        landings = [first for first, _ in leg["stance"][1:]]
        assert landings
        assert [event.frame for event in events if event.leg == index] == landings
    assert [event.kind for event in events if event.kind != "footfall"] == ["appeared", "arrived"]


def test_poses_and_orders_are_in_the_scenes_space_however_far_out() -> None:
    far = WALK.replace("[0, ", "[100000, ").replace("[4, ", "[100004, ")
    Path("far.toml").write_text(far)
    stage = Stage.load("far.toml")
    worker = stage.actor("worker")
    stage.order(worker, orders.Go(np.array([[99998.0, 0, -1]]), speed=1.5))
    stage.run()
    assert (worker.status, worker.reason, worker.mover) == ("arrived", None, "gait")
    assert np.abs(worker.root[[0, 2], 3] - [99998, -1]).max() < 0.4
    assert worker.root[:3, 2] @ [-1, 0, 0] > 0.8
    assert np.abs(worker.positions - worker.root[:3, 3]).max() < 2
    assert np.abs(worker.matrices[:, :3, 3] - worker.positions).max() < 1e-5


def test_bones_stay_fixed_in_their_parents_matrices() -> None:
    stage = Stage.load("walk.toml")
    worker = stage.actor("worker")
    joints = [joint for joint, parent in enumerate(worker.parents) if parent >= 0]

    def offsets() -> object:
        parents = worker.matrices[[worker.parents[joint] for joint in joints]]
        return (np.linalg.inv(parents) @ worker.matrices[joints])[:, :3, 3]

    rest, before = offsets(), worker.positions
    for _ in range(40):
        stage.step()
    assert np.abs(worker.positions - before).max() > 0.5
    assert offsets() == pytest.approx(rest, abs=1e-4)


def test_a_crowd_comes_as_one_array() -> None:
    stage = Stage.load("walk.toml")
    stage.step()
    guards = stage.select("guard")
    assert [guard.name for guard in guards] == ["guard.0", "guard.1", "guard.2"]
    assert stage.select(["guard.2", "g*"]) == [guards[2], guards[0], guards[1]]
    assert np.array_equal(stage.positions("guard"), [guard.positions for guard in guards])
    assert np.array_equal(stage.matrices(guards), [guard.matrices for guard in guards])
    assert np.array_equal(stage.roots(), [actor.root for actor in stage.actors])
    assert (stage.positions([]).shape, stage.roots([]).shape) == ((0, 0, 3), (0, 4, 4))
    assert (guards[0].shapes, guards[0].shape_weights.shape) == ((), (0,))
    stage.positions("guard")[0] = 0
    with pytest.raises(legwork.Error, match="different numbers of joints"):
        stage.positions()
    with pytest.raises(legwork.Error, match="no actor matches `gaurd`"):
        stage.select("gaurd")
    with pytest.raises(legwork.Error, match="not one actor's name"):
        stage.actor("guard")
    with pytest.raises(legwork.Error, match="another stage"):
        Stage.load("walk.toml").order(guards, orders.Stop())


@pytest.mark.parametrize(
    ("order", "change"),
    [
        (orders.Go([(-2, 0, 0)], speed=2), "walk = { to = [[-2, 0, 0]], speed = 2 }"),
        (orders.Wander(3, speed=1), "walk = { wander = 3, speed = 1 }"),
        (orders.Chase("guard.0", 2, speed=1), "walk = { chase = 'guard.0', distance = 2, speed = 1 }"),
        (orders.Flee("guard.1", 7, speed=1), "walk = { flee = 'guard.1', distance = 7, speed = 1 }"),
        (orders.Speed(0.25), "speed = 0.25"),
        (orders.Stop(), "stop = true"),
        (orders.Teleport([-3, 0, 0]), "teleport = [-3, 0, 0]"),
        (orders.Mover("flight"), "mover = 'flight'"),
    ],
)
def test_an_order_does_what_a_scenes_change_does(order: orders.Order, change: str) -> None:
    written = Stage.load(edited("speed = 1.0 }\n", f"speed = 1.0 }}\nchange = [{{ at = 1, {change} }}]\n"))
    plain, timed, live = (Stage.load("walk.toml") for _ in range(3))
    timed.order("worker", order, at=1)
    for frame in live.play():
        if frame == 30:
            live.order("worker", order)
    for stage in (written, plain, timed):
        stage.run()
    assert written.digest == live.digest == timed.digest != plain.digest


def test_the_other_orders_show() -> None:
    stage = Stage.load("walk.toml")
    worker, (faller, turner, steered) = stage.actor("worker"), stage.select("guard")
    stage.order(worker, orders.LoseLeg(2))
    stage.order(worker, orders.LetGo())
    stage.order(faller, orders.GoLimp(impulse=(1, 0, 0)))
    stage.order(faller, orders.GetUp(0.5), at=2)
    stage.order(turner, orders.Face((-1, 0, 0)))
    stage.order(steered, orders.Steer((-1, 0, 0)))
    kinds = [event.kind for _ in stage.play() for event in stage.events if event.actor is faller]
    assert kinds.index("went_limp") < kinds.index("fired") < kinds.index("got_up")
    assert worker.planted.tolist() == [True, True, False, True, True, True]
    assert turner.root[:3, 2] == pytest.approx([-1, 0, 0], abs=0.1)
    assert steered.root[0, 3] < 2


def test_an_order_that_cannot_be_obeyed_says_why_and_changes_nothing() -> None:
    stage, plain = Stage.load("walk.toml"), Stage.load("walk.toml")
    with pytest.raises(legwork.Error, match=r"`guard\.0` and 2 more refused the order: .*no clips"):
        stage.order("guard", orders.Mover("clip"))
    with pytest.raises(legwork.Error, match="not finite"):
        stage.order("worker", orders.Go([(float("nan"), 0, 0)]))
    with pytest.raises(legwork.Error, match="did you mean `flight`"):
        stage.order("worker", orders.Mover("fligt"))  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="`to`"):
        stage.order("worker", orders.Go([1, 2, 3]))  # type: ignore[list-item]
    with pytest.raises(TypeError, match="not one of"):
        stage.order("worker", "stop")  # type: ignore[arg-type]
    stage.order("worker", orders.Mover("clip"), at=1)
    with pytest.warns(legwork.InputWarning, match="`worker` refused an order") as caught:
        stage.run()
    plain.run()
    assert (caught[0].filename, stage.digest) == (__file__, plain.digest)


@pytest.mark.parametrize("name", ["a.usd", "a.usda", "a.fbx", "a.glb", "a.poses"])
def test_an_export_with_an_order_is_the_command_lines_of_that_change(name: str, cli: CommandLine) -> None:
    stage = Stage.load("walk.toml")
    stage.order("worker", orders.Stop(), at=1)
    stage.export(name, actors=[stage.actor("worker"), "*.1"], fps=24)
    scene = edited("speed = 1.0 }\n", "speed = 1.0 }\nchange = [{ at = 1, stop = true }]\n")
    results = cli("export", scene, "--out", f"cli/{name}", "--actors", "worker,*.1", "--fps", "24")
    assert Path(name).read_bytes() == Path("cli", name).read_bytes()
    assert stage.digest in results


def test_an_export_that_is_refused_costs_no_file_and_no_stage() -> None:
    stage = Stage.load("walk.toml")
    Path("theirs.usda").write_text("#usda 1.0\n")
    with pytest.raises(legwork.Error, match="from another program"):
        stage.export("theirs.usda")
    with pytest.raises(legwork.Error, match="no such kind"):
        stage.export("a.abc")
    with pytest.raises(legwork.Error, match="nobody"):
        stage.export("a.usd", actors=[])
    with pytest.raises(legwork.Error, match="limits of 1 to 1000"):
        stage.export("a.usd", fps=0)
    stage.step()
    with pytest.raises(legwork.Error, match="has not been stepped"):
        stage.export("a.usd")
    assert (stage.frames_done, Path("theirs.usda").read_text()) == (1, "#usda 1.0\n")


def test_an_order_for_later_that_would_never_show_is_not_taken_in_silence() -> None:
    stage = Stage.load("walk.toml")
    with pytest.warns(legwork.InputWarning, match="after the scene ends at 4 s"):
        stage.order("worker", orders.Stop(), at=60)
    stage.export("approved.poses")
    replayed = Stage.load(edited("fps = 30", "fps = 30\nbase = 'approved.poses'"))
    for at in (None, 1):
        with pytest.raises(legwork.Error, match="keeps the poses of the scene's `base`"):
            replayed.order("worker", orders.Stop(), at=at)
