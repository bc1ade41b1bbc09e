#!/usr/bin/env python3
"""Measures legwork at a usual size, at ten times that, and past its limits, all under a 2 GB memory cap.

Usage: tests/scale.py target/release/legwork [WORD...]. It prints the figures for docs/reference/limits.md, or the rows
that hold one of the words, and exits with 1 if a run fails or a refusal does not name its limit. Linux only.
"""

import contextlib
import json
import math
import os
import re
import resource
import struct
import subprocess
import sys
import tempfile
import zlib
from array import array
from collections.abc import Callable
from pathlib import Path

MEMORY_CAP = 2 << 30
LEGWORK = str(Path(sys.argv[1]).resolve())
WALK = Path(__file__).resolve().parent.parent / "scenes/motions/walk.bvh"
HEAD, MOTION = WALK.read_text().split("MOTION\n")
_, FRAME_TIME, *ROWS = MOTION.splitlines()
ANT = "[character.c]\nbuild = { legs = 6 }\n[[actor]]\nname = 'a'\ncharacter = 'c'\nwalk = { wander = 5 }\n"


def write(name: str, text: str, times: int = 1) -> str:
    Path(name).write_text(text * times)
    return name


def run(command: str) -> tuple[int, float, float, str]:
    """The exit code, seconds of CPU, peak megabytes and standard error."""
    done = subprocess.run(
        ["/usr/bin/time", "-o", "usage", "-f", "%U %S %M", LEGWORK, *command.split()],
        capture_output=True,
        text=True,
        env={**os.environ, "LEGWORK_CACHE": "cache"},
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


def fbx_node(start: int, name: str, values: tuple = (), *children: tuple) -> bytes:
    """One record of a binary FBX file, at byte `start`."""

    def packed(value: object) -> bytes:
        if isinstance(value, array):
            data = zlib.compress(value, 1)
            return struct.pack("<cIII", value.typecode.replace("q", "l").encode(), len(value), 1, len(data)) + data
        if isinstance(value, str):
            return struct.pack("<cI", b"S", len(value)) + value.encode()
        return struct.pack("<cq", b"L", value)

    listed = b"".join(map(packed, values))
    body = bytearray(name.encode() + listed)
    for child in children:
        body += fbx_node(start + 13 + len(body), *child)
    body += bytes(13 * bool(children))
    return struct.pack("<IIIB", start + 13 + len(body), len(values), len(listed), len(name)) + body


def fbx(objects: list[tuple], links: list[tuple]) -> str:
    data = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)
    data += fbx_node(len(data), "Objects", (), *objects)
    data += fbx_node(len(data), "Connections", (), *(("C", link) for link in links))
    Path("model.fbx").write_bytes(data + bytes(13))
    return "model.fbx"


def fbx_terrain(triangles: int) -> str:
    """Flat ground, 30 m square, in centimetres."""
    side = math.isqrt(triangles // 2) + 1
    places = [3000 * index / (side - 1) - 1500 for index in range(side)]
    points = array("d", (part for x in places for z in places for part in (x, 0, z)))
    corners = (row * side + column for row in range(side - 1) for column in range(side - 1))
    faces = array("i", (index for first in corners for index in (first, first + 1, first + side + 1, ~(first + side))))
    mesh = ("Geometry", (2, "a\0\1Geometry", "Mesh"), ("Vertices", (points,)), ("PolygonVertexIndex", (faces,)))
    return fbx([("Model", (1, "a\0\1Model", "Mesh")), mesh], [("OO", 1, 0), ("OO", 2, 1)])


def fbx_joints(count: int, seconds: list[int], is_chain: bool = False) -> str:
    """Joints, and takes of those lengths that key the first."""
    objects = [("Model", (joint, f"j{joint}\0\1Model", "LimbNode")) for joint in range(1, count + 1)]
    links = [("OO", joint, joint - 1 if is_chain else 0) for joint in range(1, count + 1)]
    for number, length in enumerate(seconds):
        take, layer, value, curve = (10**7 + 4 * number + part for part in range(4))
        keys = {"KeyTime": array("q", [0, 46186158000 * length]), "KeyValueFloat": array("f", [0, 1])}
        keys |= {"KeyAttrFlags": array("i", [4]), "KeyAttrDataFloat": array("f", [0] * 4), "KeyAttrRefCount": array("i", [2])}
        objects += [
            ("AnimationStack", (take, f"t{number}\0\1AnimStack", "")),
            ("AnimationLayer", (layer, "l\0\1AnimLayer", "")),
            ("AnimationCurveNode", (value, "T\0\1AnimCurveNode", "")),
            ("AnimationCurve", (curve, "\0\1AnimCurve", ""), *((name, (data,)) for name, data in keys.items())),
        ]
        links += [("OO", layer, take), ("OO", value, layer), ("OP", value, 1, "Lcl Translation"), ("OP", curve, value, "d|X")]
    return fbx(objects, links)


def gltf_mesh(count: int, attributes: list[str], **parts: object) -> str:
    """One mesh of zeros, with these lists beside its positions."""
    lists = [{**CLAIM, "count": count, "type": kind} for kind in ("VEC3", "VEC2", "VEC4")]
    named = {"POSITION": 0} | {name: 1 if name.startswith("TEX") else 2 for name in attributes}
    return gltf(accessors=lists, meshes=[{"primitives": [{"attributes": named}]}], **parts)


def many_shapes(count: int) -> str:
    """A mesh of 999,999 vertices, whose blend shapes all name the list of its positions."""
    views = [{"byteLength": 12 * 10**6}]
    primitive = {"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}] * count}
    lists, buffers = [{**CLAIM, "count": 999_999, "bufferView": 0}], [{"uri": blank("a.bin", 12 * 10**6)}]
    return gltf(buffers=buffers, bufferViews=views, accessors=lists, meshes=[{"primitives": [primitive]}])


def from_windows(command: str) -> str:
    """The same, with other line ends in the clip or the level."""
    for path in [*Path().glob("*.bvh"), *Path().glob("*.obj")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    return command


def fbx_text(triangles: int) -> str:
    """Quads, all in one place."""
    points, faces = "-12.3456,0,98.7654," * (triangles // 2), "1000000,1000001,1000002,-1000004," * (triangles // 2)
    lists = f"Vertices: *{3 * triangles // 2} {{ a: {points[:-1]} }}\nPolygonVertexIndex: *{2 * triangles} {{ a: {faces[:-1]} }}"
    return write("model.fbx", f'; FBX 7.4.0 project file\nObjects: {{ Geometry: 1, "Geometry::a", "Mesh" {{ {lists} }} }}')


def long_rows(joints: int, frames: int) -> str:
    head = "ROOT a {\n" + numbered(joints, "JOINT j# { CHANNELS 3 Zrotation Xrotation Yrotation }\n") + "}\n"
    return write("clip.bvh", f"{head}MOTION\nFrames: {frames}\nFrame Time: 0.1\n" + ("1.5 " * 3 * joints + "\n") * frames)


def as_level(command: str) -> str:
    return scene(f"mesh = '{command.split()[-1]}'")


def star(corners: int) -> str:
    turns = [(math.tau * corner / corners, 10 + corner % 2) for corner in range(corners)]
    points = "".join(f"v {radius * math.cos(turn)} 0 {radius * math.sin(turn)}\n" for turn, radius in turns)
    return write("ground.obj", points + "f " + " ".join(map(str, range(1, corners + 1))))


def made_by(first: str, command: str) -> str:
    """A command that reads what another wrote."""
    run(first)
    return command


def twice(command: str) -> str:
    return made_by(command, command)


def checked(command: str) -> str:
    return made_by(command.replace("run", "check --update"), command.replace("run", "check"))


def keyed(keys: int, step: float = 0.01, head: str = "") -> str:
    listed = ",".join(f"{{time={key * step:.2f},rotate=[{key % 9},0,0]}}" for key in range(keys))
    return write("keys.toml", f"format = 1\n{head}\n[[channel]]\nname = 'spine'\nkeys = [{listed}]")


def toml(text: str) -> str:
    return "run " + write("scene.toml", text)


def numbered(count: int, text: str) -> str:
    return "".join(text.replace("#", str(number)) for number in range(count))


def long_clip(seconds: int) -> str:
    return write("clip.bvh", f"{HEAD}MOTION\nFrames: 2\nFrame Time: {seconds}\n{ROWS[0]}\n{ROWS[1]}\n")


def wide_includes(count: int) -> str:
    return toml(f"duration = 1\ninclude = {[write(f'{index}.toml', '') for index in range(count)]}")


GROWTH: list[tuple[str, int, Callable[[int], str]]] = [
    ("Frames of a BVH clip, retargeted", 3000, lambda size: retarget(clip(size))),
    ("Joints added to it, over 300 frames", 100, lambda size: retarget(clip(300, size))),
    ("Frames of a GLB clip, retargeted", 3000, lambda size: made_by(retarget(clip(size)), "retarget out.glb --to out.glb --out again.glb")),
    ("Frames of a motion file, retargeted", 3000, lambda size: made_by(f"convert {clip(size)} --out a.motion", f"retarget a.motion --to {WALK} --out out.glb")),
    ("Keys of a keyed motion", 3000, lambda size: f"convert {keyed(size)} --out a.motion"),
    ("Seconds of an FBX take on 60 joints", 100, lambda size: "rig " + fbx_joints(60, [size])),
    ("Joints of a rig file", 100, lambda size: made_by(f"rig {clip(1, size)} --out rig.toml --parts", "rig clip.bvh --rig rig.toml")),
    ("Joints of a mapping file", 100, lambda size: made_by(retarget(clip(10, size)) + " --write-mapping map.toml", retarget("clip.bvh") + " --mapping map.toml")),
    ("Boxes in a scene", 5000, lambda size: toml("duration = 0\n" + numbered(size, "[[level]]\nbox = [1, 1, 1]\nat = [#e-2, 0, 0]\n")) + " --only report"),
    ("Triangles of an OBJ level", 50_000, lambda size: scene(f"mesh = '{terrain(size)}'")),
    ("Triangles of a GLB level", 50_000, lambda size: scene(f"mesh = '{as_glb(size)}'")),
    ("Triangles of an FBX level", 50_000, lambda size: scene(f"mesh = '{fbx_terrain(size)}'")),
    ("Square metres of floor", 900, lambda size: scene(f"box = [{size**0.5}, 0.2, {size**0.5}]")),
    ("Square metres of a stored bake", 10_000, lambda size: twice(scene(f"box = [{size**0.5}, 0.2, {size**0.5}]").replace("run", "bake"))),
    ("Seconds of one walker", 60, lambda size: scene(duration=size)),
    ("Walkers, over 2 seconds", 50, lambda size: scene(duration=2, actor=f"count = {size}")),
    ("Walkers in a pose cache", 50, lambda size: scene(duration=2, actor=f"count = {size}").replace("run", "export") + " --out a.poses"),
    ("Walkers in a snapshot", 30, lambda size: checked(scene(actor=f"count = {size}\n[snapshot]\nactors = ['a']"))),
]
CLAIM = {"componentType": 5126, "type": "VEC3", "count": 10**9}
KEYS = {"samplers": [{"input": 0, "output": 0}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}
PACKED = {"byteLength": 1, "extensions": {"EXT_meshopt_compression": {"count": 10**9, "byteStride": 12, "mode": "ATTRIBUTES"}}}
COPIES = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}
REFUSALS: list[tuple[str, Callable[[], str]]] = [
    ("A model of 3 GB", lambda: "rig " + blank("model.glb", 3 << 30)),
    ("A motion file of 3 GB", lambda: "convert --out a.motion " + blank("big.motion", 3 << 30)),
    ("A scene of 500 MB", lambda: "run " + blank("scene.toml", 500 << 20)),
    ("A rig file of 500 MB", lambda: f"rig {clip(1)} --rig " + blank("rig.toml", 500 << 20)),
    ("A mapping file of 500 MB", lambda: retarget(clip(9)) + " --mapping " + blank("map.toml", 500 << 20)),
    ("A snapshot of 500 MB", lambda: (checked(scene()), blank("snapshots/scene.snap", 500 << 20))[0]),
    ("2 million lines of TOML", lambda: toml("a=1\n" * 2 * 10**6)),
    ("300,000 nodes", lambda: gltf(nodes=[{}] * 300_000)),
    ("A million nodes and materials", lambda: gltf(nodes=[{}] * 200_001, materials=[{}] * 790_000)),
    ("2 million objects of JSON", lambda: gltf(materials=[{}] * 2 * 10**6)),
    ("20 million values of JSON", lambda: gltf(extras=[0] * 2 * 10**7)),
    ("A glTF chain of 100,000 nodes", lambda: gltf(nodes=[{"children": [node]} for node in range(1, 10**5)] + [{}])),
    ("A claim of 300 million triangles", lambda: gltf_mesh(10**9, [])),
    ("A claim of a billion keys", lambda: gltf(accessors=[CLAIM], animations=[KEYS])),
    ("A claim of 12 GB of meshopt data", lambda: gltf(buffers=[{"uri": "data:,"}], bufferViews=[PACKED], accessors=[{**CLAIM, "count": 3, "bufferView": 0}], meshes=[{"primitives": [{"attributes": {"POSITION": 0}}]}])),
    ("2 GB of blend shapes", lambda: many_shapes(170)),
    ("300,000 copies of an instanced mesh", lambda: gltf_mesh(300_000, [], nodes=[{"mesh": 0, "extensions": COPIES}])),
    ("400 joints on a vertex", lambda: gltf_mesh(3, numbered(100, "JOINTS_# WEIGHTS_# ").split())),
    ("100 sets of texture coordinates", lambda: gltf_mesh(3, numbered(100, "TEXCOORD_# ").split())),
    ("9 million triangles in copies of a mesh", lambda: as_level(gltf_mesh(30_000, [], nodes=[{"mesh": 0}] * 900))),
    ("6 million triangles as FBX", lambda: scene(f"mesh = '{fbx_terrain(6 * 10**6)}'")),
    ("6 million triangles as FBX text", lambda: as_level(fbx_text(6 * 10**6))),
    ("250,000 FBX nodes", lambda: "rig " + fbx_joints(250_000, [])),
    ("An FBX chain of 5,000 joints", lambda: "rig " + fbx_joints(5000, [], is_chain=True)),
    ("30 million keys in 100 FBX takes", lambda: "rig " + fbx_joints(100, [42] * 100)),
    ("An FBX take of 30 hours", lambda: "rig " + fbx_joints(1, [30 * 3600])),
    ("6,000 joints in a body", lambda: "rig " + clip(1, 6000)),
    ("6,000 joints over 3,000 frames", lambda: "rig " + long_rows(6000, 3000)),
    ("A chain of a million joints", lambda: "rig " + write("clip.bvh", "ROOT a {\n" * 10**6)),
    ("A million frames", lambda: retarget(clip(10**6))),
    ("A million frames from Windows", lambda: from_windows(retarget(clip(10**6)))),
    ("A BVH clip of 30 hours", lambda: retarget(long_clip(30 * 3600))),
    ("Ten hours retargeted at 1000 frames a second", lambda: retarget(long_clip(36_000)) + " --rate 1000"),
    ("A BVH joint of a million channels", lambda: "rig " + write("clip.bvh", "ROOT a { CHANNELS 1000000" + " Xrotation" * 10**6)),
    ("A BVH name of 100 MB", lambda: "rig " + write("clip.bvh", "ROOT " + "a" * 10**8)),
    ("6 million triangles as text", lambda: scene(f"mesh = '{terrain(6 * 10**6)}'")),
    ("6 million triangles as text from Windows", lambda: from_windows(scene(f"mesh = '{terrain(6 * 10**6)}'"))),
    ("16 million vertices as text", lambda: as_level(write("ground.obj", "v 1.2345 2.3456 3.4567\n", 16 * 10**6))),
    ("2 million OBJ groups", lambda: "rig " + write("ground.obj", "g a\n", 2 * 10**6)),
    ("A concave polygon of 200,000 corners", lambda: scene(f"mesh = '{star(200_000)}'")),
    ("6 million triangles in 12 parts of a level", lambda: scene("\n[[level]]\n".join([f"mesh = '{terrain(500_000)}'"] * 12))),
    ("A keyed motion of 3 million frames", lambda: f"convert {keyed(2, 3000, 'rate = 1000')} --out a.motion"),
    ("A scene of 5 million frames", lambda: scene(duration=86_400)),
    ("200,000 actors", lambda: scene(actor="count = 100000\n[[actor]]\nname = 'b'\ncharacter = 'c'\ncount = 100000")),
    ("150,000 level parts", lambda: toml("duration = 0\n" + "[[level]]\nbox = [1, 1, 1]\n" * 150_000)),
    ("150,000 goals", lambda: toml(f"duration = 0\n{ANT}".replace("wander = 5", f"to = {[[0, 0, 0]] * 150_000}"))),
    ("100,000 characters", lambda: toml("duration = 0\n" + numbered(10**5, "[character.c#]\nbuild = { legs = 6 }\n"))),
    ("A name of 5 MB", lambda: toml(f"duration = 0\n{ANT}".replace("'a'", f"'{'a' * 5 * 10**6}'"))),
    ("A pattern of 100,000 bytes", lambda: retarget(clip(9)) + " --meshes " + "*a" * 50_000),
    ("Includes 100 deep", lambda: includes(100)),
    ("1,000 included files", lambda: wide_includes(1000)),
    ("A floor 20 km square", lambda: scene("box = [20000, 0.2, 20000]")),
    ("A floor just too large to bake", lambda: scene("box = [860, 0.2, 860]")),
    ("A scene.glb of 3 TB", lambda: scene(duration=600, actor="count = 100000")),
    ("A billion poses to draw", lambda: scene(duration=600, actor="count = 1000").replace("run", "render")),
    ("A GIF of 300 billion pixels", lambda: scene(duration=600).replace("run", "render") + " --out a.gif --size 4096x4096"),
    ("A snapshot of 10 million rows", lambda: scene(actor="count = 100000\n[snapshot]\nactors = ['a']").replace("run", "check --update")),
]


def measure(command: Callable[[], str]) -> tuple[int, float, float, str]:
    """Makes an input and runs it, in an empty folder."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return run(command())


def is_chosen(row: tuple) -> bool:
    return any(word in row[0] for word in sys.argv[2:] or [""])


def main() -> int:
    faults: list[str] = []
    print("| Input | Usual | CPU | Memory | CPU at ten times | Memory |\n|---|---|---|---|---|---|")
    for name, size, command in filter(is_chosen, GROWTH):
        runs = [measure(lambda: command(size * factor)) for factor in (1, 10)]
        faults += [f"{name}: {error[:500]}" for code, _, _, error in runs if code != 0]
        costs = " | ".join(f"{seconds:.2f} s | {memory:.0f} MB" for _, seconds, memory, _ in runs)
        print(f"| {name} | {size:,} | {costs} |", flush=True)
    print("\n| Refused | CPU | Memory |\n|---|---|---|")
    for name, refused in filter(is_chosen, REFUSALS):
        code, seconds, memory, error = measure(refused)
        if code != 2 or not re.search("limit|at most|from [0-9]+ to|of 1 to", error):
            faults.append(f"{name}: exit code {code}: {error[:500]}")
        print(f"| {name} | {seconds:.2f} s | {memory:.0f} MB |", flush=True)
    print("\n".join(faults), file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
