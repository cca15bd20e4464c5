"""Faces from StyleGAN2, moved into their quota cells in latent space and checked before use."""

from pedspec.backend.declaration import Backend

BACKEND = Backend(
    name="stylegan2",
    kind="texture",
    version="1",
    factory="pedspec_stylegan2.backend:StyleGan2Faces",
    licence="Apache-2.0",
    options={
        "model": {
            "type": "string",
            "format": "path",
            "description": "A folder written by `pedspec textures fit`. Without it, the embedded generator is used.",
        },
        "device": {
            "description": "Where to make faces. `auto` takes a GPU if there is one; `gpu` fails if there is none.",
            "enum": ["auto", "gpu", "cpu"],
            "default": "auto",
        },
        "truncation": {
            "type": "number",
            "exclusiveMinimum": 0,
            "maximum": 1,
            "default": 0.7,
            "description": "The share of a latent's distance from the mean that is kept. Lower is less varied.",
        },
    },
    gpu=True,
    requires=("torch", "safetensors", "cv2"),
)
