import numpy as np
import pytest

from pedspec.backend.protocols import Setup
from pedspec.model.identity import Identity
from pedspec.people.imports import with_imports
from pedspec_anny.builder import FigureBuilder
from tests.compiling import BACKEND_FOLDERS


@pytest.fixture(scope="session")
def dressed():
    """A person on foot with empty hands, with what they draw of `assets`."""
    builder = FigureBuilder(Setup({}, BACKEND_FOLDERS / "anny"))

    def figure(seed=1, years=30, skin=(200, 150, 125), assets=(), **look):
        look = tuple(sorted({"aid": "none", "holding": "none", **look}.items()))
        identity = Identity("a", seed, "adult" if years > 20 else "young", years, "female", "tan", False, look)
        face = np.full((128, 128, 3), skin, np.uint8)
        return with_imports(builder.build(identity, face), identity, face, builder, assets)

    return figure
