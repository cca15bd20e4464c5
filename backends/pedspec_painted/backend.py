"""The painter as a texture backend."""

from collections.abc import Sequence

from pedspec.backend.protocols import Face, Setup
from pedspec.model.identity import Identity
from pedspec_painted import BACKEND
from pedspec_painted.painter import paint
from pedspec_painted.traits import draw_traits


class PaintedFaces:
    device = "cpu"

    def __init__(self, setup: Setup) -> None:
        self._size = int(setup.options.get("size", BACKEND.options["size"]["default"]))

    def faces(self, identities: Sequence[Identity]) -> list[Face]:
        return [Face(paint(draw_traits(identity), self._size)) for identity in identities]
