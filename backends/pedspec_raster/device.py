"""An OpenGL context with its programs and spare canvases, and its failures as messages."""

import copy
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import moderngl

from pedspec.errors import PedspecError
from pedspec_raster.context import RESUMING, open_context
from pedspec_raster.programs import Canvas, Programs


class DeviceFailure(Exception):
    """The device did not draw what it was asked to."""


class Device:
    def __init__(self, wanted: str, threads: int) -> None:
        self.context, self.name = open_context(wanted, threads)
        self.programs = Programs(self.context)
        self._spare: dict[tuple[tuple[int, int], int, str], list[Canvas]] = defaultdict(list)

    def canvas(self, size: tuple[int, int], components: int = 4, dtype: str = "f1") -> Canvas:
        """With anything on it. It is handed out again once nothing refers to it."""
        spare = self._spare[size, components, dtype]
        kept = spare.pop() if spare else Canvas(self.context, size, components, dtype)
        weakref.finalize(taken := copy.copy(kept), spare.append, kept)
        return taken

    def require_size(self, size: tuple[int, int], what: str, remedy: str) -> None:
        limit = min(self.context.info["GL_MAX_TEXTURE_SIZE"], *self.context.info["GL_MAX_VIEWPORT_DIMS"])
        if max(size) > limit:
            raise PedspecError(
                f"{what} {size[0]} by {size[1]}, but this device draws at most {limit} a side.\n{remedy}"
            )

    @contextmanager
    def current(self) -> Iterator[moderngl.Context]:
        """Make this context the current one, so that a process may hold several, and check its work.

        Leaving it sends the device what has been asked of it, and does not wait.
        """
        with self.context as context:
            try:
                yield context
                if (error := context.error) != "GL_NO_ERROR":
                    raise DeviceFailure(error)
            except (DeviceFailure, moderngl.Error) as failure:
                out_of_memory = "GL_OUT_OF_MEMORY" in (str(failure), context.error)
                what = "ran out of memory" if out_of_memory else f"failed, or was lost ({str(failure).strip()})"
                raise PedspecError(f"The device that draws the pictures, {self.name}, {what}.\n{RESUMING}") from failure
