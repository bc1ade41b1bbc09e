"""Writes stand.bvh, start_stop.bvh and corner.bvh beside this file: takes of the person in make_gaits.py.

Each is its walk, laid along a path at a changing vigour. The footprints come first, so nothing slides.
Needs numpy.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from make_gaits import BALL, HEEL, WALK, Array, Pose, ankle, looped, pose, turn, wave, write

RATE = 30
STRIDE_TIME = 1.1
# Of the hip joints, and the bend of the elbows, at a stand.
STANDING, HANGING = 92.2, 14
# The ankle of a flat foot, in a stride that begins with the hips over zero.
FLAT = np.array([0, 0, WALK.landing]) - HEEL
LEGS = ("UpLeg", "Leg", "Foot", "Toe")


def eased(start: float, end: float, at: float) -> float:
    share = float(np.clip((at - start) / (end - start), 0, 1))
    return share * share * (3 - 2 * share)


def roll(pitch: float) -> Array:
    """How far the ankle of a planted foot is from where it would be if the foot were flat."""
    pivot = HEEL if pitch < 0 else BALL
    return pivot - turn("x", pitch) @ pivot


def take(strides: float, vigour: Callable, heading: Callable, shift: Callable = lambda _: 0.0) -> list[Pose]:
    """The three functions are of the left foot's phase. `shift` moves the hips to the left, over still feet."""
    phases = np.arange(-2, strides + 3, 0.005)
    path = np.cumsum([turn("y", heading(at))[:, 2] * vigour(at) * WALK.stride * 0.005 for at in phases], axis=0)

    def place(phase: float) -> Array:
        return np.array([np.interp(phase, phases, axis) for axis in (path - path[400]).T])

    def footprint(sign: int, landed: float) -> tuple[Array, float]:
        middle = landed + WALK.duty / 2
        lead = vigour(middle) * (FLAT[2] - WALK.stride * WALK.duty / 2)
        aside = sign * (9 + (WALK.track - 9) * vigour(middle))
        return place(middle) + turn("y", heading(middle)) @ [aside, FLAT[1], lead], heading(middle)

    def frame(phase: float) -> Pose:
        strength, facing = vigour(phase), turn("y", heading(phase))
        origin = np.array([shift(phase), 0, -WALK.stride * phase])

        def foot(sign: int) -> tuple[Array, float]:
            own = (phase + (1 - sign) / 4) % 1
            (start, was), (end, will_be) = (footprint(sign, phase - own + lap) for lap in (0, 1))
            along, pitch = eased(WALK.duty, 1, own), looped(WALK.pitch, own)
            size, way = np.linalg.norm(end - start) / WALK.stride, was + (will_be - was) * along
            arc = ankle(WALK, own) - FLAT - [0, 0, WALK.stride * along] - roll(pitch)
            # A short step still clears the floor.
            arc = arc * size + [0, 12 * size**0.5 * abs(1 - size) * along * (1 - along), 0]
            point = start + (end - start) * along + turn("y", way) @ (arc + roll(strength * pitch))
            return facing.T @ (point - place(phase)) - origin, way - heading(phase)

        gait = replace(
            WALK,
            height=STANDING + (WALK.height - STANDING) * strength**0.5 - 5 * strength * (1 - strength),
            elbow=HANGING + (WALK.elbow - HANGING) * strength,
            arm_swing=WALK.arm_swing * (0.4 + 0.6 * strength),
        )
        hips, turns = pose(gait, phase, strength, foot)
        return place(phase) + facing @ (hips + origin), {name: facing @ own for name, own in turns.items()}

    return [frame(count / RATE / STRIDE_TIME) for count in range(round(strides * STRIDE_TIME * RATE) + 1)]


def stand() -> list[Pose]:
    """A loop of one breath, in which the weight goes from foot to foot and the head looks about."""
    poses = take(4, lambda _: 0.0, lambda _: 0.0, lambda phase: 1.3 * wave(phase / 4))[::2]
    for index, (_, turns) in enumerate(poses):
        share = index / (len(poses) - 1)
        breath = turn("x", -0.9 * wave(share + 0.2)) @ turn("z", 0.8 * wave(share - 0.08))
        for name in turns:
            if name != "Hips" and not name.endswith(LEGS):
                look = {"Neck": 3, "Head": 7}.get(name, 1) * wave(share + 0.3)
                turns[name] = turn("y", look) @ breath @ turns[name]
    return poses


if __name__ == "__main__":
    write("stand.bvh", stand(), RATE / 2)
    write("start_stop.bvh", take(4.6, lambda at: eased(0.35, 1.35, at) - eased(2.85, 3.85, at), lambda _: 0.0), RATE)
    corner = take(3.4, lambda at: 1 - eased(1, 2.4, at) * eased(2.4, 1, at), lambda at: 90 * eased(1.1, 2.3, at))
    write("corner.bvh", corner, RATE)
