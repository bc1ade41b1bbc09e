"""A scene in progress."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from legwork import _native
from legwork._messages import Error, tell
from legwork.orders import Chase, Flee, MoverName, Order

AnyPath: TypeAlias = str | PathLike[str]
Status: TypeAlias = Literal["arrived", "moving", "playing", "blocked", "waiting"]
EventKind: TypeAlias = Literal[
    "refused",
    "fired",
    "appeared",
    "mover_changed",
    "took_off",
    "landed",
    "went_limp",
    "got_up",
    "footfall",
    "arrived",
    "blocked",
]


class _Body(NamedTuple):
    joints: tuple[str, ...]
    parents: tuple[int, ...]
    legs: tuple[str, ...]
    shapes: tuple[str, ...]


class Actor:
    """One actor of a stage. What it gives is of the latest frame, and a copy that later steps leave alone."""

    name: str
    character: str
    """The name of its character in the scene."""

    def __init__(self, stage: _native.Stage, index: int, name: str, character: str, body: _Body) -> None:
        # Not the `Stage`, which would make a cycle, and keep a crowd in memory until that is collected.
        self._stage, self._index, self._body = stage, index, body
        self.name, self.character = name, character

    def __repr__(self) -> str:
        return f"<legwork.Actor {self.name!r}>"

    @property
    def joints(self) -> tuple[str, ...]:
        """Their names, parents first."""
        return self._body.joints

    @property
    def parents(self) -> tuple[int, ...]:
        """The index of each joint's parent, or -1."""
        return self._body.parents

    @property
    def legs(self) -> tuple[str, ...]:
        """Their names, as in report.json."""
        return self._body.legs

    @property
    def shapes(self) -> tuple[str, ...]:
        """The names of its blend shapes."""
        return self._body.shapes

    @property
    def status(self) -> Status:
        """As in report.json."""
        return self._stage.state(self._index)[0]

    @property
    def reason(self) -> str | None:
        """Why it is blocked."""
        return self._stage.state(self._index)[1]

    @property
    def mover(self) -> MoverName:
        """What moves it."""
        return self._stage.state(self._index)[2]

    @property
    def root(self) -> NDArray[np.float64]:
        """(4, 4): where it stands, facing along its own +Z."""
        return _array(self._stage.roots([self._index]), 4, 4)

    @property
    def positions(self) -> NDArray[np.float64]:
        """(joint, 3), in the scene's space."""
        return _array(self._stage.positions([self._index]), -1, 3)

    @property
    def matrices(self) -> NDArray[np.float64]:
        """(joint, 4, 4): each joint's world matrix, with its own axes and scale."""
        return _array(self._stage.matrices([self._index]), -1, 4, 4)

    @property
    def planted(self) -> NDArray[np.bool_]:
        """(leg,): whether the foot is down."""
        return np.array(self._stage.planted(self._index), np.bool_)

    @property
    def shape_weights(self) -> NDArray[np.float64]:
        """(shape,)."""
        return _array(self._stage.shape_weights(self._index), len(self.shapes))


Actors: TypeAlias = Actor | str | Iterable[Actor | str]
"""Actors, or names of actors or of whole crowds in which `*` is any text."""


@dataclass(frozen=True)
class Event:
    """Something that happened to an actor."""

    frame: int
    actor: Actor
    kind: EventKind
    leg: int | None
    """Of a footfall, its index in `Actor.legs`."""
    detail: str | None
    """The cause of a refusal or a blockage, the new mover, or a rule's `name` or else the key it fired on."""


class Stage:
    """A scene's level, crowd and actors. Make one with `Stage.load`."""

    fps: float
    frames: int
    """How many the scene's `duration` has."""
    actors: tuple[Actor, ...]
    """In the order of the scene."""

    def __init__(self, stage: _native.Stage) -> None:
        self._stage = stage
        self.fps, self.frames = stage.timing()
        bodies: dict[str, _Body] = {}
        actors = []
        for index, (name, character) in enumerate(stage.cast()):
            if character not in bodies:
                joints, parents, legs, shapes = stage.body(index)
                bodies[character] = _Body(tuple(joints), tuple(parents), tuple(legs), tuple(shapes))
            actors.append(Actor(stage, index, name, character, bodies[character]))
        self.actors = tuple(actors)
        self._named = {actor.name: actor for actor in actors}
        tell(stage.take_notices())

    @classmethod
    def load(cls, path: AnyPath, *, threads: int | None = None, allow: Sequence[AnyPath] = ()) -> Stage:
        """Reads a scene, bakes its level or finds that in the cache, and places its actors.

        By default it works on one thread for each core; the result is the same for any number. Models may
        refer to files in the folders of `allow`, as well as in their own.
        """
        return cls(_native.Stage(path, threads, allow))

    def __repr__(self) -> str:
        return f"<legwork.Stage: {len(self.actors)} actors, {self.frames} frames>"

    @property
    def frames_done(self) -> int:
        """How many have been played."""
        return self._stage.frames_done()

    @property
    def digest(self) -> str:
        """A hash of every pose so far. After the last frame it is that of `legwork run`."""
        return self._stage.digest()

    @property
    def events(self) -> list[Event]:
        """What happened in the latest frame, in a fixed order. Read them before giving orders."""
        frame = self.frames_done - 1
        events = self._stage.events()
        return [Event(frame, self.actors[index], kind, leg, detail) for index, kind, leg, detail in events]

    def step(self) -> None:
        """Plays the next frame, even past the scene's end. Frame 0 is the actors as they were placed."""
        self._play(self.frames_done + 1)

    def run(self) -> None:
        """Plays to the scene's end. After Ctrl-C it stands between two frames, and can go on."""
        self._play(self.frames)

    def play(self) -> Iterator[int]:
        """Steps to the scene's end, and yields the number of each frame once it is played."""
        while self.frames_done < self.frames:
            self.step()
            yield self.frames_done - 1

    def actor(self, name: str) -> Actor:
        """The actor of this name. A member of a crowd has its number after a dot."""
        if name in self._named:
            return self._named[name]
        found = self.select(name)
        raise Error(f"`{name}` is not one actor's name, as `{found[0].name}` is; `select` gives many")

    def select(self, actors: Actors) -> list[Actor]:
        """The actors with these names, in the order given. A crowd's name or a `*` stands for many."""
        found: list[Actor] = []
        for item in [actors] if isinstance(actors, Actor | str) else actors:
            if isinstance(item, Actor):
                if item._stage is not self._stage:
                    raise Error(f"`{item.name}` is an actor of another stage")
                found.append(item)
            elif item in self._named:
                found.append(self._named[item])
            else:
                found.extend(self.actors[index] for index in self._stage.select([item]))
        return list(dict.fromkeys(found))

    def roots(self, actors: Actors | None = None) -> NDArray[np.float64]:
        """(actor, 4, 4): the `Actor.root` of some actors, by default all."""
        return _array(self._stage.roots(self._indices(actors)), -1, 4, 4)

    def positions(self, actors: Actors | None = None) -> NDArray[np.float64]:
        """(actor, joint, 3): the `Actor.positions` of actors with as many joints, by default all."""
        indices = self._indices(actors)
        return _array(self._stage.positions(indices), len(indices), self._joint_count(indices), 3)

    def matrices(self, actors: Actors | None = None) -> NDArray[np.float64]:
        """(actor, joint, 4, 4): likewise their `Actor.matrices`."""
        indices = self._indices(actors)
        return _array(self._stage.matrices(indices), len(indices), self._joint_count(indices), 4, 4)

    def order(self, actors: Actors, order: Order, *, at: float | None = None) -> None:
        """Gives an order, which shows from the next step, or else `at` so many seconds into the scene.

        If some refuse it, the others obey and an `Error` says why. A later refusal is an event and a warning.
        """
        other = self.actor(order.actor)._index if isinstance(order, Chase | Flee) else None
        refusals = self._stage.order(self._indices(actors), order, other, at)
        if at is not None and at > (end := (self.frames - 1) / self.fps):
            tell([(True, f"an order is for {at:g} s, after the scene ends at {end:g} s")])
        if refusals:
            (name, cause), more = refusals[0], len(refusals) - 1
            raise Error(f"`{name}`{f' and {more} more' if more else ''} refused the order: {cause}")

    def export(
        self,
        path: AnyPath,
        *,
        actors: Actors | None = None,
        fps: float | None = None,
        instanceable: bool = False,
    ) -> None:
        """Plays the whole scene, and writes it as `legwork export` does, in the format that the name says.

        The stage must not have been stepped, so give orders for later an `at`. It is left at its end.
        """
        patterns: list[str] = []
        for item in [actors] if isinstance(actors, Actor | str) else () if actors is None else actors:
            patterns.append(item if isinstance(item, str) else self.select(item)[0].name)
        if actors is not None and not patterns:
            raise Error("`actors` chooses nobody")
        try:
            self._stage.export(path, patterns, fps, instanceable)
        finally:
            tell(self._stage.take_notices())

    def _play(self, until: int) -> None:
        self._stage.play(until)
        tell(self._stage.take_notices())

    def _indices(self, actors: Actors | None) -> list[int]:
        return [actor._index for actor in (self.actors if actors is None else self.select(actors))]

    def _joint_count(self, indices: list[int]) -> int:
        kinds = {len(self.actors[index].joints): self.actors[index].name for index in indices}
        if len(kinds) > 1:
            counts = ", ".join(f"`{name}` has {count}" for count, name in kinds.items())
            raise Error(f"one array cannot hold different numbers of joints: {counts}")
        return next(iter(kinds), 0)


def _array(numbers: bytearray, *shape: int) -> NDArray[np.float64]:
    return np.frombuffer(numbers, np.float64).reshape(shape)
