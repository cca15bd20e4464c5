"""Dressed, rigged figures on the base body that the `anny` package ships."""

from pedspec.backend.declaration import Backend

BACKEND = Backend(
    name="anny",
    kind="asset",
    version="1",
    factory="pedspec_anny.builder:FigureBuilder",
    licence="CC0-1.0",
    requires=("anny",),
)
