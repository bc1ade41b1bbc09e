"""Clips on another skeleton."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from legwork import _native
from legwork._messages import Error, tell

if TYPE_CHECKING:
    from typing_extensions import Unpack

AnyPath: TypeAlias = str | PathLike[str]
Axis: TypeAlias = Literal["x", "y", "z", "-x", "-y", "-z"]


class Options(TypedDict, total=False):
    """The options of `legwork retarget`, with its defaults. One that is `None` counts as not given."""

    trim: tuple[float | None, float | None] | None
    """The first and last second to keep."""
    cycle: bool
    drop_first_frame: bool | None
    floor_height: float | None
    ground_speed: float | None
    shapes: AnyPath | None
    clip_rig: AnyPath | None
    clip_up: Axis | None
    clip_forward: Axis | None
    clip_unit: float | None
    rig: AnyPath | None
    up: Axis | None
    forward: Axis | None
    unit: float | None
    meshes: Sequence[str] | None
    mapping: AnyPath | None
    stride: float | None
    mode: Literal["absolute", "rest_relative"] | None
    foot_lock: bool
    clearance: bool
    rate: float | None
    travel: Literal["recorded", "in_place", "root"]
    """`--in-place` and `--root-motion`."""
    own_clips: Literal["first", "last", "dropped"]
    """Where the model's own animations go: `--keep-clips` and `--drop-clips`."""


class Target:
    """A model that is read and rigged once, for any number of clips from any number of threads.

    Models and clips may refer to files in the folders of `allow`, as well as in their own.
    """

    joints: tuple[str, ...]
    """Their names, parents first."""
    parents: tuple[int, ...]
    """The index of each joint's parent, or -1."""
    legs: tuple[str, ...]

    def __init__(self, model: AnyPath, *, allow: Sequence[AnyPath] = (), **options: Unpack[Options]) -> None:
        self._target = _native.Target(model, allow, dict(options))
        joints, parents, legs, _ = self._target.body()
        self.joints, self.parents, self.legs = tuple(joints), tuple(parents), tuple(legs)
        tell(self._target.take_notices())

    def takes(self, clip: AnyPath) -> list[str]:
        """The names of the animations in a file."""
        try:
            return self._target.takes(clip)
        finally:
            tell(self._target.take_notices())

    def retarget(self, clip: AnyPath, *, take: str | None = None, name: str | None = None) -> Animation:
        """Plays one take of a file, by default its first. A `name` replaces the take's own."""
        try:
            return Animation(self, self._target.retarget(clip, take, name))
        finally:
            tell(self._target.take_notices())

    def save(self, path: AnyPath, animations: Iterable[Animation]) -> None:
        """Writes the model with these animations of its own, in the format that the file's name says."""
        chosen = [animation._animation for animation in animations]
        if not chosen:
            raise Error("there is no animation to save")
        try:
            self._target.save(path, chosen)
        finally:
            tell(self._target.take_notices())


class Animation:
    """One clip on a `Target`. Its arrays are worked out when they are first asked for."""

    def __init__(self, target: Target, animation: _native.Animation) -> None:
        self._animation = animation
        self.target = target
        self.name = animation.name
        self.fps = animation.fps
        self.frames = animation.frames
        self.joints = target.joints
        self.parents = target.parents
        self.legs = target.legs

    def __repr__(self) -> str:
        return f"<legwork.Animation {self.name!r}: {self.frames} frames of {len(self.joints)} joints>"

    @cached_property
    def positions(self) -> NDArray[np.float32]:
        """(frame, joint, 3): where each joint is, with any travel."""
        return np.frombuffer(self._animation.positions(), np.float32).reshape(self.frames, -1, 3)

    @cached_property
    def matrices(self) -> NDArray[np.float32]:
        """(frame, joint, 4, 4): each joint's world matrix, with its own axes and scale."""
        return np.frombuffer(self._animation.matrices(), np.float32).reshape(self.frames, -1, 4, 4)

    @cached_property
    def planted(self) -> NDArray[np.bool_]:
        """(frame, leg): whether the foot is down."""
        planted = np.zeros((self.frames, len(self.legs)), np.bool_)
        for leg, stances in enumerate(self._animation.stances):
            for first, last in stances:
                planted[first : last + 1, leg] = True
        return planted

    def save(self, path: AnyPath) -> None:
        """Writes the model with this animation, as `legwork retarget --out` does."""
        self.target.save(path, [self])


def retarget(
    clip: AnyPath,
    to: AnyPath,
    *,
    take: str | None = None,
    allow: Sequence[AnyPath] = (),
    **options: Unpack[Options],
) -> Animation:
    """Plays one take of `clip` on the model `to`. For many clips, a `Target` is quicker."""
    return Target(to, allow=allow, **options).retarget(clip, take=take)
