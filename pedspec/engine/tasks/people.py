"""The tasks that make faces and figures."""

import time
from collections.abc import Sequence
from functools import partial

import cv2
import msgspec
import numpy as np

from pedspec.backend.codecs import encode_image
from pedspec.backend.heads import checked_figure
from pedspec.engine.costs.ledger import Cost
from pedspec.engine.keys.recipe import Recipe
from pedspec.engine.tasks.backends import backend, pixel_backend
from pedspec.engine.tasks.fetching import Fetcher
from pedspec.engine.tasks.results import StoredFace
from pedspec.model.arrays import Image
from pedspec.model.figure import Figure
from pedspec.model.identity import Identity


def check_assets(recipe: Recipe) -> None:
    from pedspec.people.imports import read_all  # SciPy is slow to import, and only assets need it

    read_all(recipe.assets)


def prepare_bodies(recipe: Recipe) -> None:
    backend(recipe, "asset").prepare()


def make_faces(recipe: Recipe, identities: Sequence[Identity]) -> list[Cost]:
    # Another shard may have made some since this task was handed out.
    identities = [identity for identity in identities if not recipe.store.has(recipe.texture(identity))]
    if not identities:
        return []
    painter = pixel_backend(recipe, "texture")
    start = time.perf_counter()
    results = [
        msgspec.msgpack.encode(StoredFace(encode_image(face.texture, ".png"), face.rejects))
        for face in painter.faces(list(map(recipe.face_of, identities)))
    ]
    seconds = (time.perf_counter() - start) / len(identities)
    for identity, result in zip(identities, results, strict=True):
        recipe.store.put(recipe.texture(identity), result)
    return [Cost("texture", seconds, len(result)) for result in results]


def make_figures(recipe: Recipe, identities: Sequence[Identity]) -> list[Cost]:
    fetcher = Fetcher(recipe)
    for identity in identities:
        fetcher.fetch(recipe.asset(identity), partial(_build, fetcher, identity))
        if recipe.store.get(recipe.head_rejects(identity)) is None:
            _build(fetcher, identity)
    return fetcher.costs


def fetch_figure(fetcher: Fetcher, identity: Identity) -> Figure:
    return Figure.from_bytes(fetcher.fetch(fetcher.recipe.asset(identity), partial(_build, fetcher, identity)))


def _build(fetcher: Fetcher, identity: Identity) -> bytes:
    """A figure whose head has passed. Its rejects are stored apart, so that the report need not read it."""
    recipe = fetcher.recipe
    builder, painter = backend(recipe, "asset"), partial(pixel_backend, recipe, "texture")
    figure, rejects = checked_figure(
        identity, _face(fetcher, identity), builder, painter, recipe.face_of(identity), recipe.assets
    )
    recipe.store.put(recipe.head_rejects(identity), msgspec.msgpack.encode(rejects))
    return figure.to_bytes()


def _face(fetcher: Fetcher, identity: Identity) -> Image:
    while (stored := fetcher.recipe.store.get(fetcher.recipe.texture(identity))) is None:
        fetcher.costs += make_faces(fetcher.recipe, [identity])
    png = msgspec.msgpack.decode(stored, type=StoredFace).png
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)  # type: ignore[return-value]
