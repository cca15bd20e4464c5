"""Faces from a labelled folder of FFHQ-UV textures. `validate` imports this module, so it imports nothing heavy."""

from pedspec.backend.declaration import Backend

BACKEND = Backend(
    name="folder",
    kind="texture",
    version="1",
    factory="pedspec_face_folder.faces:FolderFaces",
    licence="Apache-2.0",
    options={
        # pedspec finds a path relative to the spec, and puts the folder's hash into the cache's keys and the lock.
        "path": {"description": "A folder of face textures, with labels.csv.", "type": "string", "format": "path"},
        "size": {
            "description": "Width and height that textures are scaled to, in pixels.",
            "type": "integer",
            "minimum": 64,
            "maximum": 2048,
            "default": 256,
        },
    },
    requires=("PIL",),
)
