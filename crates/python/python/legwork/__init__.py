"""Animates any body: steps scenes, and replays clips on other skeletons.

`Stage.load` opens a scene, and `retarget` plays a clip on a model. Both give the command line's bits.
Space is right-handed with +Y up, in metres and seconds. Matrices act on column vectors, so a translation is
`matrix[:3, 3]`.
"""

from legwork import orders
from legwork._messages import Error, InputWarning
from legwork._native import VERSION as _VERSION
from legwork._retarget import Animation, Options, Target, retarget
from legwork._stage import Actor, Event, Stage

__version__: str = _VERSION
__all__ = [
    "Actor",
    "Animation",
    "Error",
    "Event",
    "InputWarning",
    "Options",
    "Stage",
    "Target",
    "orders",
    "retarget",
]
