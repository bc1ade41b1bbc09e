#!/usr/bin/env python3
"""Writes variants of the judge's walking courses, to show that the gait is not tuned to them.

Each variant is a course turned about Y, moved off the grid, resized by up to a tenth along each axis and
with a fifth of its triangles flipped, walked on 6, 7 or 10 legs of 2 or 4 bones.

    tests/course_variants.py ../shared/courses target/variants --count 36
    ../shared/judge/judge walk target/variants/*.toml
"""

import argparse
import json
import math
import random
import tomllib
from collections.abc import Callable
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any

Point = list[float]
Triangle = list[Point]
Table = dict[str, Any]

BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def triangles_of(part: Table, folder: Path) -> list[Triangle]:
    if "box" in part:
        points = [[side * size for side, size in zip(corner, part["box"])] for corner in product((-0.5, 0.5), repeat=3)]
        faces = [list(face) for face in BOX_FACES]
    else:
        rows = [line.split() for line in (folder / part["mesh"]).read_text().splitlines() if line.strip()]
        points = [[float(word) for word in row[1:4]] for row in rows if row[0] == "v"]
        faces = [[int(word.split("/")[0]) - 1 for word in row[1:]] for row in rows if row[0] == "f"]
    points = [[value + shift for value, shift in zip(point, part.get("at", [0, 0, 0]))] for point in points]
    return [[points[face[0]], points[b], points[c]] for face in faces for b, c in zip(face[1:], face[2:])]


def placement(draw: random.Random, scale: float) -> Callable[[Point], Point]:
    sizes = [draw.uniform(0.9, 1.1) for _ in range(3)]
    shift = [draw.uniform(-3, 3) for _ in range(3)]
    yaw = draw.uniform(0, math.tau)

    def place(point: Point) -> Point:
        x, y, z = (value * size for value, size in zip(point, sizes))
        turned = [x * math.cos(yaw) + z * math.sin(yaw), y, z * math.cos(yaw) - x * math.sin(yaw)]
        return [(value + offset) * scale for value, offset in zip(turned, shift)]

    return place


def inline(table: Table) -> str:
    return "{ " + ", ".join(f"{key} = {json.dumps(value)}" for key, value in table.items()) + " }"


def write_variant(course: Path, target: Path, draw: random.Random, scale: float) -> None:
    scene, place = tomllib.loads(course.read_text()), placement(draw, scale)
    mesh = []
    for triangle in (triangle for part in scene["level"] for triangle in triangles_of(part, course.parent)):
        corners = triangle[::-1] if draw.random() < 0.2 else triangle
        mesh += ["v {:.7g} {:.7g} {:.7g}".format(*place(corner)) for corner in corners] + ["f -3 -2 -1"]
    target.with_suffix(".obj").write_text("\n".join(mesh) + "\n")

    lines = [f"duration = {math.ceil(scene['duration'] * 1.1)}", f"seed = {draw.randrange(1000)}"]
    lines += [f"gravity = {9.81 * scale}", "[[level]]", f'mesh = "{target.stem}.obj"']
    for name, character in scene["character"].items():
        build = character["build"] | {"leg_length": character["build"]["leg_length"] * scale}
        # A quadruped's course is one that it may not climb, so it keeps its legs.
        if build["legs"] != 4:
            build |= {"legs": draw.choice([6, 7, 10]), "bones": draw.choice([2, 4])}
        lines += [f"[character.{name}]", f"build = {inline(build)}"]
    for actor in scene["actor"]:
        walk = actor["walk"] | {"to": [place(goal) for goal in actor["walk"]["to"]]}
        walk["speed"] *= scale
        lines += ["[[actor]]", f'name = "{actor["name"]}"', f'character = "{actor["character"]}"']
        lines += [f"at = {place(actor['at'])}", f"walk = {inline(walk)}"]
    target.write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("courses", type=Path, help="the judge's folder of courses")
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=36)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="scales lengths, speeds and gravity alike")
    args = parser.parse_args()

    expected = tomllib.loads((args.courses / "expect.toml").read_text())
    # A course that names its legs is walked by a model, whose legs cannot be changed.
    names = [name for name, table in expected.items() if "legs" not in table]
    args.out.mkdir(parents=True, exist_ok=True)
    book = []
    for number, name in enumerate(islice(cycle(names), args.count)):
        variant = f"{name}_{number}"
        draw = random.Random(f"{args.seed} {number}")
        write_variant(args.courses / f"{name}.toml", args.out / f"{variant}.toml", draw, args.scale)
        table = {key: value for key, value in expected[name].items() if key != "area"}
        if "route" in table:
            table["route"] *= 1.1 * args.scale
        book.append(f"{variant} = {inline(table)}")
    (args.out / "expect.toml").write_text("\n".join(book) + "\n")


if __name__ == "__main__":
    main()
