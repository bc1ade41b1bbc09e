"""Writes swallow.glb beside this file: a skinned bird that stands with its wings spread.

Every part is a tube of oval rings, and each ring is carried by one joint or shared by two. Lengths are metres.
"""

import json
import math
import struct
from pathlib import Path
from typing import Any

Point = tuple[float, float, float]
# Its centre, its two radii, and the joints that carry it.
Ring = tuple[Point, float, float, list[str]]

SIDES = 10
BLUE, CREAM, RUST, HORN = (0.03, 0.09, 0.35), (0.9, 0.85, 0.7), (0.6, 0.12, 0.03), (0.9, 0.5, 0.05)

# Name, parent and place.
JOINTS: list[tuple[str, str, Point]] = [
    ("hips", "", (0, 0.2, 0)),
    ("chest", "hips", (0, 0.21, 0.09)),
    ("neck", "chest", (0, 0.23, 0.17)),
    ("head", "neck", (0, 0.25, 0.22)),
    ("tail_1", "hips", (0, 0.2, -0.09)),
    ("tail_2", "tail_1", (0, 0.2, -0.19)),
    ("tail_3", "tail_2", (0, 0.2, -0.32)),
]
for side, x in (("left", 1), ("right", -1)):
    JOINTS += [
        (f"{side}_wing_1", "chest", (0.05 * x, 0.24, 0.09)),
        (f"{side}_wing_2", f"{side}_wing_1", (0.2 * x, 0.24, 0.1)),
        (f"{side}_wing_3", f"{side}_wing_2", (0.36 * x, 0.24, 0.11)),
        (f"{side}_wing_4", f"{side}_wing_3", (0.62 * x, 0.24, -0.04)),
        (f"{side}_thigh", "hips", (0.035 * x, 0.17, 0.02)),
        (f"{side}_shin", f"{side}_thigh", (0.035 * x, 0.09, -0.02)),
        (f"{side}_foot", f"{side}_shin", (0.035 * x, 0, 0.02)),
    ]
NAMES = [name for name, _, _ in JOINTS]
PLACES = {name: place for name, _, place in JOINTS}

columns: dict[str, list[float]] = {"POSITION": [], "NORMAL": [], "COLOR_0": [], "JOINTS_0": [], "WEIGHTS_0": []}
indices: list[int] = []


def tube(rings: list[Ring], axis: int, top: Point, underside: Point) -> None:
    """A ring's radii lie along the two axes that follow `axis`."""
    first, across, along = len(columns["POSITION"]) // 3, (axis + 1) % 3, (axis + 2) % 3
    for centre, wide, deep, joints in rings:
        for step in range(SIDES):
            cos, sin = math.cos(math.tau * step / SIDES), math.sin(math.tau * step / SIDES)
            point, normal = list(centre), [0.0, 0.0, 0.0]
            point[across], point[along] = centre[across] + wide * cos, centre[along] + deep * sin
            normal[across], normal[along] = (value / math.hypot(deep * cos, wide * sin) for value in (deep * cos, wide * sin))
            columns["POSITION"] += point
            columns["NORMAL"] += normal
            columns["COLOR_0"] += underside if normal[1] < -0.2 else top
            columns["JOINTS_0"] += ([NAMES.index(joint) for joint in joints] + [0, 0, 0])[:4]
            columns["WEIGHTS_0"] += ([1 / len(joints)] * len(joints) + [0, 0, 0])[:4]
    winding = 1 if rings[-1][0][axis] > rings[0][0][axis] else -1
    for ring in range(len(rings) - 1):
        for step in range(SIDES):
            a, b = (first + ring * SIDES + (step + turn) % SIDES for turn in (0, 1))
            indices.extend([a, b, b + SIDES, a, b + SIDES, a + SIDES][::winding])


def sculpt() -> None:
    trunk = [(0.2, -0.12, 0.02, "tail_1"), (0.2, -0.05, 0.048, "hips"), (0.2, 0.03, 0.066, "hips")]
    trunk += [(0.21, 0.11, 0.068, "chest"), (0.23, 0.18, 0.046, "neck"), (0.25, 0.225, 0.045, "head")]
    tube([((0, y, z), r, r, [joint]) for y, z, r, joint in trunk], 2, BLUE, CREAM)
    face = [(0.225, 0.045), (0.255, 0.034), (0.275, 0.012)]
    tube([((0, 0.25, z), r, r, ["head"]) for z, r in face], 2, BLUE, RUST)
    tube([((0, 0.25, z), r, r, ["head"]) for z, r in [(0.272, 0.013), (0.31, 0.001)]], 2, HORN, HORN)
    for side, x in (("left", 1), ("right", -1)):
        streamer = [(0.005, -0.07, 0.028, 1), (0.025, -0.19, 0.03, 2), (0.085, -0.38, 0.002, 3)]
        tube([((out * x, 0.2, z), wide, wide / 5, [f"tail_{n}"]) for out, z, wide, n in streamer], 2, BLUE, BLUE)
        one, two, three = (f"{side}_wing_{n}" for n in (1, 2, 3))
        wing = [(0.03, 0.06, 0.075, ["chest"]), (0.1, 0.06, 0.085, [one]), (0.2, 0.06, 0.088, [one, two])]
        wing += [(0.36, 0.07, 0.075, [two, three]), (0.5, 0.025, 0.048, [three]), (0.64, -0.06, 0.002, [three])]
        tube([((out * x, 0.24, z), chord / 8, chord, joints) for out, z, chord, joints in wing], 0, BLUE, CREAM)
        thigh, shin, foot = (f"{side}_{bone}" for bone in ("thigh", "shin", "foot"))
        leg = [(PLACES[thigh], 0.022, [thigh]), (PLACES[shin], 0.007, [thigh, shin]), (PLACES[foot], 0.005, [shin])]
        tube([(place, r, r, joints) for place, r, joints in leg], 1, HORN, HORN)


def glb() -> bytes:
    data, views, accessors = bytearray(), [], []

    def store(values: list[Any], code: str, kind: str, size: int) -> int:
        packed = struct.pack(f"<{len(values)}{code}", *values)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)})
        data.extend(packed + bytes(-len(packed) % 4))
        component = {"f": 5126, "H": 5123}[code]
        accessors.append({"bufferView": len(views) - 1, "componentType": component, "type": kind, "count": len(values) // size})
        return len(accessors) - 1

    attributes = {}
    for name, values in columns.items():
        size = 4 if name in ("JOINTS_0", "WEIGHTS_0") else 3
        attributes[name] = store(values, "H" if name == "JOINTS_0" else "f", f"VEC{size}", size)
    accessors[0] |= {end.__name__: [end(columns["POSITION"][axis::3]) for axis in range(3)] for end in (min, max)}
    binds = [value for _, _, (x, y, z) in JOINTS for value in (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1)]
    nodes: list[dict[str, Any]] = []
    for name, parent, place in JOINTS:
        nodes.append({"name": name, "translation": [a - b for a, b in zip(place, PLACES.get(parent, (0, 0, 0)))]})
        if parent:
            nodes[NAMES.index(parent)].setdefault("children", []).append(len(nodes) - 1)
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(nodes)]}],
        "nodes": [*nodes, {"name": "swallow", "mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": store(indices, "H", "SCALAR", 1), "material": 0}]}],
        "materials": [{"name": "feathers", "pbrMetallicRoughness": {"metallicFactor": 0}}],
        "skins": [{"joints": list(range(len(nodes))), "inverseBindMatrices": store(binds, "f", "MAT4", 16)}],
    }
    document |= {"accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": len(data)}]}
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


if __name__ == "__main__":
    sculpt()
    Path(__file__).with_name("swallow.glb").write_bytes(glb())
