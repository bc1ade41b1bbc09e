"""Errors, warnings and notes."""

import logging
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

_LOG = logging.getLogger("legwork")


class Error(Exception):
    """Input that cannot be used, an order that is refused, or a file that cannot be written.

    Its text is the command line's. `path`, `line` and `column` place its first fault, as far as it has a
    place. They count from 1.
    """

    __module__ = "legwork"

    def __init__(
        self, message: str, path: Path | None = None, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(message)
        self.path = path
        self.line = line
        self.column = column


class InputWarning(UserWarning):
    """Something was repaired, guessed or skipped."""

    __module__ = "legwork"


def tell(notices: Iterable[tuple[bool, str]]) -> None:
    """Warns of what the command line would, at the caller's own line, and logs its other remarks."""
    for is_warning, text in notices:
        if is_warning:
            warnings.warn(text, InputWarning, stacklevel=_depth())
        else:
            _LOG.info("%s", text)


def _depth() -> int:
    """The `stacklevel` of the first frame outside this package, for whoever calls this."""
    depth = 0
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        depth, frame = depth + 1, frame.f_back
    return depth
