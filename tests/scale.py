#!/usr/bin/env python3
"""Measures legwork at a usual size, at ten times that, and past its limits, all under a 2 GB memory cap.

Usage: tests/scale.py target/release/legwork. It prints the tables of docs/reference/limits.md, and exits with 1 if
a run fails or a refusal does not name its limit. Linux only.
"""

import json
import math
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MEMORY_CAP = 2 << 30
LEGWORK = str(Path(sys.argv[1]).resolve())
HEAD, MOTION = (Path(__file__).parent.parent / "scenes/motions/walk.bvh").read_text().split("MOTION\n")
_, FRAME_TIME, *ROWS = MOTION.splitlines()
ANT = "[character.c]\nbuild = { legs = 6 }\n[[actor]]\nname = 'a'\ncharacter = 'c'\nwalk = { wander = 5 }\n"


def write(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def run(command: str) -> tuple[int, float, float, str]:
    """The exit code, seconds of CPU, peak megabytes and standard error."""
    done = subprocess.run(
        ["/usr/bin/time", "-o", "usage", "-f", "%U %S %M", LEGWORK, *command.split()],
        capture_output=True,
        text=True,
        env={**os.environ, "LEGWORK_CACHE": tempfile.mkdtemp(dir=".")},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    )
    user, system, kilobytes = map(float, Path("usage").read_text().split()[-3:])
    return done.returncode, user + system, kilobytes / 1000, done.stderr


def clip(frames: int, extra_joints: int = 0) -> str:
    """A walk, with strands of five joints added under its root."""
    strand = "".join(f"JOINT s{{0}}_{link} {{{{ OFFSET 0 1 -2\n" for link in range(5)) + "}}" * 5 + "\n"
    head = HEAD[: HEAD.rindex("}")] + "".join(map(strand.format, range(extra_joints // 5))) + "}\n"
    rows = "\n".join(ROWS[frame % len(ROWS)] for frame in range(frames))
    return write("clip.bvh", f"{head}MOTION\nFrames: {frames}\n{FRAME_TIME}\n{rows}\n")


def retarget(path: str) -> str:
    return f"retarget {path} --to {path} --out out.glb"


def terrain(triangles: int) -> str:
    """Rolling ground, 30 m square."""
    side = math.isqrt(triangles // 2) + 1
    places = [30 * index / (side - 1) - 15 for index in range(side)]
    points = (f"v {x:.4f} {0.3 * math.sin(x) * math.cos(z):.4f} {z:.4f}\n" for x in places for z in places)
    corners = (row * side + column for row in range(side - 1) for column in range(1, side))
    faces = (f"f {first} {first + 1} {first + side + 1} {first + side}\n" for first in corners)
    return write("ground.obj", "".join(points) + "".join(faces))


def scene(level: str = "box = [30, 0.2, 30]", duration: int = 1, actor: str = "") -> str:
    return "run " + write("scene.toml", f"duration = {duration}\n[[level]]\n{level}\n{ANT}{actor}")


def as_glb(triangles: int) -> str:
    run("run " + write("level.toml", f"duration = 0\n[[level]]\nmesh = '{terrain(triangles)}'") + " --out level")
    return "level/scene.glb"


def gltf(**parts: object) -> str:
    return "rig " + write("model.gltf", json.dumps({"asset": {"version": "2.0"}, "nodes": [{}], **parts}))


def blank(name: str, size: int) -> str:
    with open(name, "wb") as file:
        file.truncate(size)
    return name


def includes(depth: int) -> str:
    for index in range(1, depth + 1):
        write(f"{index}.toml", f"include = ['{index + 1}.toml']")
    return "run " + write("scene.toml", "duration = 1\ninclude = ['1.toml']")


GROWTH: list[tuple[str, int, Callable[[int], str]]] = [
    ("Frames of a BVH clip, retargeted", 3000, lambda size: retarget(clip(size))),
    ("Joints added to it, over 300 frames", 100, lambda size: retarget(clip(300, size))),
    ("Triangles of an OBJ level", 50_000, lambda size: scene(f"mesh = '{terrain(size)}'")),
    ("Triangles of a GLB level", 50_000, lambda size: scene(f"mesh = '{as_glb(size)}'")),
    ("Square metres of floor", 900, lambda size: scene(f"box = [{size**0.5}, 0.2, {size**0.5}]")),
    ("Seconds of one walker", 60, lambda size: scene(duration=size)),
    ("Walkers, over 2 seconds", 50, lambda size: scene(duration=2, actor=f"count = {size}")),
]
CLAIM = {"componentType": 5126, "type": "VEC3", "count": 10**9}
REFUSALS: list[tuple[str, Callable[[], str]]] = [
    ("A model of 3 GB", lambda: "rig " + blank("model.glb", 3 << 30)),
    ("A scene of 500 MB", lambda: "run " + blank("scene.toml", 500 << 20)),
    ("300,000 nodes", lambda: gltf(nodes=[{}] * 300_000)),
    ("A million nodes and materials", lambda: gltf(nodes=[{}] * 200_001, materials=[{}] * 790_000)),
    ("6,000 joints in a body", lambda: "rig " + clip(1, 6000)),
    ("A chain of a million joints", lambda: "rig " + write("clip.bvh", "ROOT a {\n" * 10**6)),
    ("A million frames", lambda: retarget(clip(10**6))),
    ("6 million triangles as text", lambda: scene(f"mesh = '{terrain(6 * 10**6)}'")),
    ("A claim of 300 million triangles", lambda: gltf(accessors=[CLAIM], meshes=[{"primitives": [{"attributes": {"POSITION": 0}}]}])),
    ("A floor 20 km square", lambda: scene("box = [20000, 0.2, 20000]")),
    ("A scene.glb of 3 TB", lambda: scene(duration=600, actor="count = 100000")),
    ("Includes 100 deep", lambda: includes(100)),
]


def main() -> int:
    faults: list[str] = []
    print("| Input | Usual | CPU | Memory | CPU at ten times | Memory |\n|---|---|---|---|---|---|")
    for name, size, command in GROWTH:
        runs = [run(command(size * factor)) for factor in (1, 10)]
        faults += [f"{name}: {error}" for code, _, _, error in runs if code != 0]
        costs = " | ".join(f"{seconds:.2f} s | {memory:.0f} MB" for _, seconds, memory, _ in runs)
        print(f"| {name} | {size:,} | {costs} |", flush=True)
    print("\n| Refused | CPU | Memory |\n|---|---|---|")
    for name, refused in REFUSALS:
        code, seconds, memory, error = run(refused())
        if code != 2 or "limit" not in error:
            faults.append(f"{name}: exit code {code}: {error[:500]}")
        print(f"| {name} | {seconds:.2f} s | {memory:.0f} MB |", flush=True)
    print("\n".join(faults), file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(main())
