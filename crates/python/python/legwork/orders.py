"""What `Stage.order` can tell an actor. Any order works with any mover.

Points are in the scene's space, as lists, tuples or arrays of three numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

Point: TypeAlias = Sequence[float] | NDArray[Any]
MoverName: TypeAlias = Literal["gait", "clip", "moves", "flight"]


@dataclass(frozen=True)
class Order:
    """Any of the classes below."""


@dataclass(frozen=True, kw_only=True)
class _Trip(Order):
    speed: float | None = None
    """In metres a second. By default, its mover's own."""
    leap: float = 0.0
    """The longest leap that it makes, in metres."""
    avoid: bool = True
    """Whether it makes way for others."""


@dataclass(frozen=True)
class Go(_Trip):
    """Visit these goals in order, and stop on the last."""

    to: Sequence[Point] | NDArray[Any]


@dataclass(frozen=True)
class Wander(_Trip):
    """Go to one goal after another, within so many metres."""

    radius: float


@dataclass(frozen=True)
class Chase(_Trip):
    """Follow the actor of this name, and stop so many metres short of it."""

    actor: str
    distance: float | None = None


@dataclass(frozen=True)
class Flee(_Trip):
    """Keep so many metres from the actor of this name."""

    actor: str
    distance: float | None = None


@dataclass(frozen=True)
class Steer(Order):
    """Go at this velocity with no path, as a player's character does."""

    velocity: Point


@dataclass(frozen=True)
class Speed(Order):
    """Go on at so many metres a second. At zero it waits."""

    speed: float


@dataclass(frozen=True)
class Face(Order):
    """Face this direction, or with none the way that it goes."""

    direction: Point | None = None


@dataclass(frozen=True)
class Stop(Order):
    """Stand or hover as soon as it can."""


@dataclass(frozen=True)
class Teleport(Order):
    """Be at once on the surface, or in the air, that is nearest to a point."""

    to: Point
    heading: Point | None = None


@dataclass(frozen=True)
class LetGo(Order):
    """Drop from a wall or a ceiling, land, and go on."""


@dataclass(frozen=True)
class Mover(Order):
    """Give its body to another mover. Flight begins with a take-off, and ends with a landing."""

    mover: MoverName


@dataclass(frozen=True)
class LoseLeg(Order):
    """Fold away the leg at this index of `Actor.legs`."""

    leg: int


@dataclass(frozen=True)
class GoLimp(Order):
    """Become a ragdoll."""

    impulse: Point = (0.0, 0.0, 0.0)
    """A blow, as the velocity that it adds."""
    strength: float = 0.0
    """How hard its joints pull towards the animation, from 0 to 1."""
    hold: float = 0.0
    """How hard its pelvis is held to the animation, from 0 to 1."""


@dataclass(frozen=True)
class GetUp(Order):
    """Blend back from a ragdoll over so many seconds."""

    seconds: float = 1.0
