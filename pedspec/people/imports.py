"""The user's assets in a run: reading them all before any work starts, and giving them to people."""

from collections.abc import Callable
from dataclasses import replace

from pedspec.backend.protocols import AssetBackend
from pedspec.model.arrays import Image
from pedspec.model.figure import Figure
from pedspec.model.identity import Identity
from pedspec.model.spec import AGE_YEARS, Asset
from pedspec.people.grafting import graft
from pedspec.people.wearing import put_on
from pedspec.spec.assets import WORN
from pedspec.streams import stream
from pedspec.world.assets.body import read_body
from pedspec.world.assets.bvh import read_motion
from pedspec.world.assets.files import reading
from pedspec.world.assets.hdri import read_sky
from pedspec.world.assets.library import Library, choose, current_library
from pedspec.world.assets.makehuman import read_wearable
from pedspec.world.assets.models import read_model

_READERS: dict[str, Callable[[Asset], object]] = {
    **dict.fromkeys(("prop", "vehicle", "building"), read_model),
    **dict.fromkeys(WORN, read_wearable),
    **{"body": read_body, "motion": read_motion, "hdri": read_sky},
}
_BARE_BACK = {"headwear": "none", "high_visibility": "no", "bag": "none"}
# What a figure is built with so that an asset of each kind shows. The asset's own `look` then goes into the labels.
_UNDERNEATH = {"body": _BARE_BACK, "clothes": _BARE_BACK | {"clothing": "summer"}, "hair": {"headwear": "none"}}


def read_all(library: Library) -> None:
    """A fault shows now, and not in the first frame that happens to draw the asset."""
    for asset in library.assets:
        library.load(_READERS[asset.kind], asset)


def with_imports(figure: Figure, identity: Identity, face: Image, builder: AssetBackend) -> Figure:
    """`figure`, or the same person with what they draw of the user's assets."""
    library = current_library()
    drawn = _drawn(identity, library)
    if not drawn:
        return figure
    built, labelled = dict(identity.look), dict[str, str]()
    for asset in drawn:
        built |= _UNDERNEATH.get(asset.kind, {})
        labelled |= dict(asset.look)
    clothed = any(asset.kind == "clothes" for asset in drawn)
    figure = builder.build(replace(identity, look=tuple(sorted(built.items()))), face, close_fitting=clothed)
    # The body comes last, so that what was fitted to the head moves with it.
    for asset in sorted(drawn, key=lambda asset: asset.kind == "body"):
        with reading(asset):
            if asset.kind == "body":
                figure = graft(figure, face, library.load(read_body, asset))
            else:
                figure = put_on(figure, asset.kind, builder.fit(identity, asset))
    return replace(figure, look=figure.look | labelled)


def _drawn(identity: Identity, library: Library) -> list[Asset]:
    """At most one of each kind. None goes against a quota, and no minor has a body that pedspec did not dress."""
    forced = dict(identity.look)
    drawn: dict[str, Asset] = {}
    for kind in ("body", *WORN):
        if (kind == "body" and identity.age_years < AGE_YEARS["adult"][0]) or (
            kind in ("clothes", "shoes") and "body" in drawn
        ):
            continue
        rivals = [
            asset
            for asset in library.of_kind(kind)
            if asset.sex in (None, identity.sex)
            and all(
                forced.get(key, value) == value for key, value in (_UNDERNEATH.get(kind, {}) | dict(asset.look)).items()
            )
        ]
        if asset := choose(rivals, stream(identity.seed, "imported", kind).random()):
            drawn[kind] = asset
    return list(drawn.values())
