"""Figures whose heads have been rendered and checked, with a new face for each that fails."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2

from pedspec.backend.codecs import encode_image
from pedspec.backend.protocols import AssetBackend, Reject, TextureBackend
from pedspec.errors import InputError
from pedspec.model.arrays import Image
from pedspec.model.assets import OpenAsset
from pedspec.model.figure import Figure
from pedspec.model.identity import Identity
from pedspec.people.head_check import head_faults
from pedspec.people.head_view import view_head
from pedspec.streams import stream

MOST_HEADS = 16


def checked_figure(
    identity: Identity,
    face: Image,
    builder: AssetBackend,
    painter: Callable[[], TextureBackend],
    owner: Identity | None = None,
    assets: Sequence[OpenAsset] = (),
) -> tuple[Figure, tuple[Reject, ...]]:
    """The figure, and what was thrown away on the way. `painter` is only started if the first face fails.

    Those who wear one `owner`'s face also share the faces that replace it.
    """
    owner = owner or identity
    rejects: list[Reject] = []
    for attempt in range(MOST_HEADS):
        if attempt:
            # The same attributes under another seed: any texture backend can draw that. The body keeps the first seed.
            seed = int(stream(owner.seed, "face redraw", attempt).integers(2**63))
            (redrawn,) = painter().faces([replace(owner, seed=seed)])
            face = redrawn.texture
            rejects += redrawn.rejects
        figure = builder.build(identity, face)
        view = view_head(figure)
        if not (faults := head_faults(identity, face, view)):
            if assets:
                from pedspec.people.imports import with_imports  # SciPy is slow to import, and only assets need it

                figure = with_imports(figure, identity, face, builder, assets)
            return figure, tuple(rejects)
        rejects.append(Reject(faults, encode_image(view.picture, ".jpg", cv2.IMWRITE_JPEG_QUALITY, 85)))
    counts = Counter(reason for reject in rejects for reason in reject.reasons)
    raise InputError(
        f"none of {MOST_HEADS} faces for {identity.id} (age {identity.age}, sex {identity.sex}, beard "
        f"{'yes' if identity.beard else 'no'}, skin_tone {identity.skin_tone}) passed on the rendered head "
        f"({', '.join(f'{reason}: {count}' for reason, count in counts.most_common())}). "
        "Check that population.textures draws faces in the FFHQ-UV layout."
    )
