"""Writes walk.bvh and run.bvh beside this file: one stride each, of a person whose arms rest hanging.

Built bodies rest so too, which rest-relative replay needs.

The feet are placed first, rolling from heel to toe without sliding, and the legs are bent to them.
Lengths are centimetres and angles degrees. A phase is a share of a stride, from the heel's landing.
Needs numpy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Keys = list[tuple[float, float]]
# The place of the hips, and each joint's turn in the world.
Pose = tuple[Array, dict[str, Array]]

RATE = 60
THIGH, SHIN, HIP_DROP = 43.0, 42.0, 6.0
# From the ankle of a flat foot.
HEEL, BALL = np.array([0.0, -8.0, -5.0]), np.array([0.0, -6.0, 14.0])

# Name, parent and offset. A leaf's last entry is its end site.
TRUNK = [
    ("Hips", "", (0, 99, 0)),
    ("Spine", "Hips", (0, 10, 0)),
    ("Spine1", "Spine", (0, 12, 0)),
    ("Chest", "Spine1", (0, 12, 0)),
    ("Neck", "Chest", (0, 17, 0)),
    ("Head", "Neck", (0, 9, 1)),
    ("", "Head", (0, 18, 0)),
]
LEFT = [
    ("Shoulder", "Chest", (3, 12, 0)),
    ("Arm", "Shoulder", (15, 0, 0)),
    ("ForeArm", "Arm", (29, 0, 0)),
    ("Hand", "ForeArm", (25, 0, 0)),
    ("", "Hand", (16, 0, 0)),
    ("UpLeg", "Hips", (9, -HIP_DROP, 0)),
    ("Leg", "UpLeg", (0, -THIGH, 0)),
    ("Foot", "Leg", (0, -SHIN, 0)),
    ("Toe", "Foot", tuple(BALL)),
    ("", "Toe", (0, -2, 7)),
]
# The arms are given above in a T-pose, and rest lowered from it by this much.
ARM, LOWERED = ("Arm", "ForeArm", "Hand"), 81
SIDES = {"Left": 1, "Right": -1}


@dataclass(frozen=True)
class Gait:
    frames: int
    stride: float
    duty: float
    landing: float  # How far ahead of the hips the heel lands.
    track: float  # From the midline to a foot.
    pitch: Keys  # Of the foot, toes down.
    swing: list[tuple[float, float, float]]  # Phase; the ankle's height, and its lead on the hips.
    height: float  # Of the hip joints, on average.
    bob: float
    lowest: float  # The phase at which the hips are.
    sway: float
    lean: float
    arm_swing: float
    elbow: float


WALK = Gait(
    frames=66, stride=136, duty=0.61, landing=26, track=7,
    pitch=[(0, -19), (0.11, 0), (0.34, 0), (0.5, 16), (0.61, 59), (0.66, 70), (0.78, 26), (0.9, -7)],
    swing=[(0.69, 24, -28), (0.8, 15, -2.5), (0.91, 11.4, 23)],
    height=90.15, bob=1.6, lowest=0.02, sway=2.0, lean=2, arm_swing=19, elbow=22,
)  # fmt: skip
RUN = Gait(
    frames=44, stride=220, duty=0.34, landing=20, track=5,
    pitch=[(0, -10), (0.06, 0), (0.17, 0), (0.26, 18), (0.34, 55), (0.52, 100), (0.72, 45), (0.9, -6)],
    swing=[(0.48, 37, -53), (0.62, 43, -30), (0.77, 28, 10), (0.9, 18, 29)],
    height=87.4, bob=3.0, lowest=0.16, sway=1.0, lean=8, arm_swing=30, elbow=85,
)  # fmt: skip


def turn(axis: str, degrees: float) -> Array:
    i, j = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
    matrix, angle = np.eye(3), np.radians(degrees)
    matrix[i, i] = matrix[j, j] = np.cos(angle)
    matrix[j, i], matrix[i, j] = np.sin(angle), -np.sin(angle)
    return matrix


def wave(phase: float) -> float:
    return float(np.cos(2 * np.pi * phase))


def hermite(times: list[float], values: list[Array], slopes: list[Array], at: float) -> Array:
    i = min(int(np.searchsorted(times, at, side="right")), len(times) - 1) - 1
    span = times[i + 1] - times[i]
    t = (at - times[i]) / span
    eased = values[i] + (values[i + 1] - values[i]) * t * t * (3 - 2 * t)
    return eased + span * t * (1 - t) * (slopes[i] * (1 - t) - slopes[i + 1] * t)


def looped(keys: Keys, phase: float) -> float:
    """A smooth closed curve through the keys that never overshoots them."""
    times = [time + lap for lap in (-1, 0, 1) for time, _ in keys]
    values = np.array([value for _, value in keys] * 3, dtype=float)
    rates = np.diff(values) / np.diff(times)
    inner = [2 * a * b / (a + b) if a * b > 0 else 0.0 for a, b in zip(rates, rates[1:])]
    return float(hermite(times, list(values), list(np.array([0, *inner, 0])), phase))


def ankle(gait: Gait, phase: float) -> Array:
    """Where the ankle is, in a stride that begins with the hips over zero."""

    def planted(phase: float) -> Array:
        pitch = looped(gait.pitch, phase)
        pivot = HEEL if pitch < 0 else BALL
        return np.array([0, 0, gait.landing]) - HEEL + pivot - turn("x", pitch) @ pivot

    if phase <= gait.duty:
        return planted(phase)
    step = 1e-3
    times = [gait.duty, *(time for time, _, _ in gait.swing), 1.0]
    points = [np.array([0, y, z + time * gait.stride]) for time, y, z in gait.swing]
    points = [planted(gait.duty), *points, planted(0) + np.array([0, 0, gait.stride])]
    inner = [(points[i + 2] - points[i]) / (times[i + 2] - times[i]) for i in range(len(gait.swing))]
    ends = [(planted(at + step) - planted(at)) / step for at in (gait.duty - step, 0)]
    return hermite(times, points, [ends[0], *inner, ends[1]], phase)


def leg(hip: Array, end: Array, forwards: Array) -> tuple[Array, Array]:
    """The turns of thigh and shin that reach `end`, with the knee towards `forwards`."""
    reach = float(np.linalg.norm(hip - end))
    up = (hip - end) / reach
    across = np.cross(up, forwards)
    across /= np.linalg.norm(across)
    aim = np.column_stack([across, up, np.cross(across, up)])
    assert reach < THIGH + SHIN, "the leg is too short for this gait"
    at_hip, at_ankle = (
        np.degrees(np.arccos((near**2 + reach**2 - far**2) / (2 * near * reach)))
        for near, far in ((THIGH, SHIN), (SHIN, THIGH))
    )
    return aim @ turn("x", -at_hip), aim @ turn("x", at_ankle)


def pose(gait: Gait, phase: float, vigour: float = 1, foot: Callable | None = None) -> Pose:
    """At the left foot's phase. `vigour` scales every swing, and `foot` may give a side's ankle and heading."""
    rise = -vigour * wave(2 * (phase - gait.lowest))
    over_left = vigour * wave(phase - gait.duty / 2)
    hips = np.array([gait.sway * over_left, gait.height + HIP_DROP + gait.bob * rise, gait.stride * phase])
    # The hip of the leading leg leads, the chest turns against it, and the head stays on course.
    lead, drop = vigour * wave(phase + (0.61 - gait.duty) / 2), vigour * wave(phase - 0.17)
    turns = {}
    for name, yaw, roll, lean in [
        ("Hips", -5, 3, 0.6), ("Spine", -2, 0.5, 0.8), ("Spine1", 1.5, -1, 1), ("Chest", 4.5, -1.2, 1.1),
        ("Neck", 2, -0.5, 0.9), ("Head", 0.5, 0, 0.2),
    ]:  # fmt: skip
        turns[name] = turn("y", yaw * lead) @ turn("z", roll * drop) @ turn("x", lean * (gait.lean - rise))
    for side, sign in SIDES.items():
        lap, own = divmod(phase + (1 - sign) / 4, 1)
        end = ankle(gait, own) + [sign * gait.track, 0, gait.stride * (lap - (1 - sign) / 4)]
        end, heading = foot(sign) if foot else (end, 0)
        toe_out, pitch = turn("y", heading + 5 * sign), vigour * looped(gait.pitch, own)
        hip = hips + turns["Hips"] @ np.array([9 * sign, -HIP_DROP, 0])
        turns[side + "UpLeg"], turns[side + "Leg"] = leg(hip, end, turn("y", heading + 2 * sign)[:, 2])
        turns[side + "Foot"] = toe_out @ turn("x", pitch)
        # Toes stay on the ground as the heel rises, and straighten once the foot has left it.
        held = np.clip(1 - (own - gait.duty) / 0.12, 0, 1)
        turns[side + "Toe"] = toe_out @ turn("x", pitch - max(pitch, 0) * held * held * (3 - 2 * held))

        # An arm swings against its own side's leg; forearm and hand trail behind it.
        back, late, later = (vigour * wave(own + (0.61 - gait.duty) / 2 - lag) for lag in (0.0, 0.06, 0.14))
        turns[side + "Shoulder"] = turns["Chest"] @ turn("y", 3 * sign * back)
        hanging = turn("x", gait.arm_swing * (back + 0.25)) @ turn("z", -LOWERED * sign)
        turns[side + "Arm"] = turns["Chest"] @ hanging @ turn("x", 12)
        turns[side + "ForeArm"] = turns[side + "Arm"] @ turn("y", -sign * (gait.elbow - 12 * late))
        turns[side + "Hand"] = turns[side + "ForeArm"] @ turn("y", 6 * sign * later) @ turn("z", -6 * sign)
        for joint in ARM:
            turns[side + joint] = turns[side + joint] @ turn("z", LOWERED * sign)
    return hips, turns


def stride(gait: Gait) -> list[Pose]:
    """From the middle of a stance, where no foot is landing or leaving at the seam."""
    poses = [pose(gait, gait.duty / 2 + frame / gait.frames) for frame in range(gait.frames + 1)]
    return [(hips - [0, 0, gait.stride * gait.duty / 2], turns) for hips, turns in poses]


def write(name: str, poses: list[Pose], rate: float = RATE) -> None:
    joints = list(TRUNK)
    for side, sign in SIDES.items():
        for joint, parent, (x, y, z) in LEFT:
            if parent in ARM:
                x, y, z = np.round(turn("z", -LOWERED) @ np.array([x, y, z]), 2)
            parent = parent if parent in ("Hips", "Chest") else side + parent
            joints.append((joint and side + joint, parent, (sign * x, y, z)))
    lines, order = ["HIERARCHY"], []

    def describe(joint: str, parent: str, offset: tuple[float, ...], indent: str) -> None:
        title = f"{'JOINT' if parent else 'ROOT'} {joint}" if joint else "End Site"
        place = " ".join(f"{value:g}" for value in offset)
        lines.extend([indent + title, indent + "{", f"{indent}\tOFFSET {place}"])
        if joint:
            order.append((joint, parent))
            moves = "3" if parent else "6 Xposition Yposition Zposition"
            lines.append(f"{indent}\tCHANNELS {moves} Yrotation Zrotation Xrotation")
            for child in (child for child in joints if child[1] == joint):
                describe(*child, indent + "\t")
        lines.append(indent + "}")

    describe(*joints[0], "")
    lines += ["MOTION", f"Frames: {len(poses)}", f"Frame Time: {1 / rate:.7f}"]
    for hips, turns in poses:
        numbers = list(hips)
        for joint, parent in order:
            m = turns[parent].T @ turns[joint] if parent else turns[joint]
            angles = [np.arctan2(-m[2, 0], m[0, 0]), np.arcsin(m[1, 0]), np.arctan2(-m[1, 2], m[1, 1])]
            numbers.extend(np.degrees(angles))
        lines.append(" ".join(f"{round(number, 2) + 0.0:g}" for number in numbers))
    Path(__file__).with_name(name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    write("walk.bvh", stride(WALK))
    write("run.bvh", stride(RUN))
