"""Retargeting gives the command line's files, and arrays that agree with them."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import legwork
import numpy as np
import pytest
from conftest import CommandLine

WALK, RUN, BODY = (f"scenes/motions/{name}.bvh" for name in ("walk", "run", "stand"))


@pytest.mark.parametrize(
    ("options", "words", "name"),
    [
        ({}, "", "a.glb"),
        ({"rate": 12, "travel": "in_place", "stride": None}, "--rate 12 --in-place", "a.bvh"),
        (
            {"travel": "root", "cycle": True, "own_clips": "dropped"},
            "--root-motion --cycle --drop-clips",
            "a.glb",
        ),
        (
            {"trim": (0.5, None), "stride": 0.5, "mode": "absolute"},
            "--trim 0.5.. --stride 0.5 --mode absolute",
            "a.glb",
        ),
        ({"foot_lock": False, "clearance": False}, "--no-foot-lock --no-clearance", "a.glb"),
        (
            {"unit": 2, "clip_unit": 3, "floor_height": 0.1},
            "--unit 2 --clip-unit 3 --floor-height 0.1",
            "a.glb",
        ),
        (
            {"forward": "-z", "up": "y", "drop_first_frame": True},
            "--forward -z --up y --drop-first-frame true",
            "a.glb",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::legwork.InputWarning")
def test_a_saved_file_is_the_command_lines(options: Any, words: str, name: str, cli: CommandLine) -> None:
    legwork.retarget(WALK, to=BODY, **options).save(name)
    cli("retarget", WALK, "--to", BODY, "--out", f"cli/{name}", *words.split())
    assert Path(name).read_bytes() == Path("cli", name).read_bytes()


def test_arrays_hold_the_travel_and_planted_feet_stay() -> None:
    walk = legwork.retarget(WALK, to=BODY)
    assert walk.positions.shape == (walk.frames, len(walk.joints), 3)
    assert np.array_equal(walk.matrices[..., :3, 3], walk.positions)
    assert np.array_equal(walk.matrices[0, 0, 3], [0, 0, 0, 1])
    stride = np.linalg.norm(walk.positions[-1, 0] - walk.positions[0, 0]) / (walk.frames - 1)
    assert stride * walk.fps > 0.5
    for leg, name in enumerate(walk.legs):
        side = name.split("_")[0]
        toe = max(at for at, joint in enumerate(walk.joints) if joint.lower().startswith(side + "foot"))
        steps = np.linalg.norm(np.diff(walk.positions[:, toe], axis=0), axis=1)
        down = walk.planted[1:, leg] & walk.planted[:-1, leg]
        assert np.median(steps[down]) < 0.2 * stride < stride < np.median(steps[~down])
    still = legwork.retarget(WALK, to=BODY, travel="in_place")
    assert np.abs(still.positions[:, 0, [0, 2]]).max() < 0.2


def test_one_target_takes_clips_from_many_threads_into_one_file(cli: CommandLine) -> None:
    target = legwork.Target(BODY)
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(lambda clip: target.retarget(clip, name=Path(clip).stem), [WALK, RUN]))
    target.save("both.glb", both)
    cli("retarget", WALK, RUN, "--to", BODY, "--out", "cli.glb")
    assert Path("both.glb").read_bytes() == Path("cli.glb").read_bytes()
    assert target.takes("both.glb") == ["walk", "run"]
    assert target.retarget("both.glb", take="run").frames == both[1].frames
    with pytest.warns(legwork.InputWarning, match="no take is named"):
        target.retarget("both.glb")
    with pytest.raises(legwork.Error, match="another character"):
        legwork.Target(BODY).save("other.glb", both)


def test_no_input_or_file_of_another_kind_is_replaced(monkeypatch: pytest.MonkeyPatch) -> None:
    legwork.retarget(WALK, to=BODY).save("first/made.bvh")
    capture = shutil.copy(RUN, "capture.bvh")
    walk = legwork.retarget("first/made.bvh", to=BODY)
    with pytest.raises(legwork.Error, match="from another program"):
        walk.save(capture)
    monkeypatch.chdir("first")
    with pytest.raises(legwork.Error, match="overwrite an input"):
        walk.save("made.bvh")
    with pytest.raises(legwork.Error, match="which format"):
        walk.save("made.txt")
    assert [path.name for path in Path().iterdir()] == ["made.bvh"]


@pytest.mark.parametrize(
    ("options", "kind", "text"),
    [
        ({"speed": 1}, TypeError, "`speed`: there is no such option"),
        ({"rate": "fast"}, TypeError, "`rate`"),
        ({"meshes": "Body"}, TypeError, "`meshes`"),
        ({"rate": 0}, legwork.Error, "limits of 1 to 1000"),
        ({"up": "w"}, legwork.Error, "`up`: expected x"),
        ({"travel": "inplace"}, legwork.Error, "did you mean `in_place`"),
        ({"trim": (float("nan"), 1)}, legwork.Error, "has no part"),
        ({"floor_height": float("inf")}, legwork.Error, "`floor_height`"),
        ({"unit": float("nan")}, legwork.Error, "unit"),
        ({"take": "jump"}, legwork.Error, "no take `jump`"),
        ({"allow": ["nowhere"]}, legwork.Error, "not a folder"),
    ],
)
def test_a_bad_option_is_named(options: Any, kind: type[Exception], text: str) -> None:
    with pytest.raises(kind, match=text):
        legwork.retarget(WALK, to=BODY, **options)


def test_every_typed_option_is_known_to_the_module() -> None:
    for name in legwork.Options.__annotations__:
        options: Any = {name: object()}
        with pytest.raises(TypeError, match=f"`{name}`: (?!there is no such)"):
            legwork.Target(BODY, **options)
