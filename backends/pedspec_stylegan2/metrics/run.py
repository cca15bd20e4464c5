"""`textures metrics`: the paper's Tables 2 and 3."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from pedspec.errors import PedspecError
from pedspec.model.arrays import Floats
from pedspec.streams import stream
from pedspec_stylegan2.devices import pick_device
from pedspec_stylegan2.metadata import EMBEDDED
from pedspec_stylegan2.metrics.features import BATCH, NETWORKS, Extractor
from pedspec_stylegan2.metrics.heads import landmark_sheet, random_view
from pedspec_stylegan2.metrics.sources import FolderSource, Source, open_source
from pedspec_stylegan2.metrics.statistics import frechet_distance, kernel_distance, precision_and_recall
from pedspec_stylegan2.progress import tracked
from pedspec_stylegan2.sample.portraits import PortraitRenderer
from pedspec_stylegan2.sample.sheet import write_picture
from pedspec_stylegan2.settings import MetricSettings

_OVERLAY_ROWS = 3
_NOTE = (
    "Other Inception weights give other numbers: these compare with one another, at the same number of samples, "
    "but not with published FIDs that use the TensorFlow weights."
)


@dataclass(frozen=True)
class Score:
    mean: float
    spread: float | None  # the standard deviation over repeats; None after a single one


@dataclass(frozen=True)
class Measured:
    source: str
    samples: int
    resolution: int
    repeats: int
    scores: dict[str, Score]


@dataclass(frozen=True)
class Metrics:
    reference: str
    reference_samples: int
    reference_resolution: int
    weights: dict[str, str]
    renderer: str | None
    results: list[Measured]
    note: str = _NOTE


def metrics(
    sources: Sequence[Path | str] | Path | str = (),
    *,
    reference: Path | str,
    overlay: Path | str | None = None,
    device: str | None = None,
    **options: Any,
) -> Metrics:
    """Score checkpoints, model folders or folders of textures; by default, the embedded generator.

    `overlay` is a new picture of the first source's landmarks. `options` are the fields of `MetricSettings`.
    """
    settings, where = MetricSettings(**options), pick_device(device)
    if overlay:
        _require_new_picture(Path(overlay))
    given = [sources] if isinstance(sources, Path | str) else sources
    paths = {str(path): Path(path) for path in given} or {"embedded": EMBEDDED}
    real = FolderSource(Path(reference), settings.samples)
    opened = {name: open_source(path, settings.samples, settings.truncation, where) for name, path in paths.items()}
    portraits = PortraitRenderer(settings.renderer) if settings.heads or overlay else None
    reader = _Reader({name: Extractor(name, where) for name in NETWORKS}, portraits if settings.heads else None)
    if portraits and overlay:
        first = next(iter(opened.values())).textures(settings.seed, 0)
        write_picture(Path(overlay), landmark_sheet(portraits, itertools.islice(first, _OVERLAY_ROWS)))

    wanted = reader.features(real, "Reading the reference", settings.seed, "reference")
    results = []
    for name, source in opened.items():
        # Every source meets the same latents and viewpoints, so their differences are not luck of the draw.
        repeats = [
            _scores(reader.features(source, f"Repeat {repeat + 1}", settings.seed, repeat), wanted)
            for repeat in range(settings.repeats if source.varies else 1)
        ]
        scores = {metric: _summary([repeat[metric] for repeat in repeats]) for metric in repeats[0]}
        results.append(Measured(name, source.count, source.size, len(repeats), scores))
    weights = {name: network.weights for name, network in NETWORKS.items()}
    renderer = settings.renderer if settings.heads else None
    return Metrics(str(reference), real.count, real.size, weights, renderer, results)


@dataclass(frozen=True)
class _Reader:
    extractors: Mapping[str, Extractor]
    portraits: PortraitRenderer | None

    def features(self, source: Source, what: str, *key: int | str) -> dict[str, Floats]:
        """By network, and under "heads". One batch of pictures is in memory at a time."""
        found: dict[str, list[Floats]] = {}
        textures, viewpoints = iter(tracked(source.textures(*key), what, source.count)), stream(*key, "viewpoints")
        while batch := list(itertools.islice(textures, BATCH)):
            for name, extract in self.extractors.items():
                found.setdefault(name, []).append(extract(batch))
            if self.portraits:
                heads = [random_view(self.portraits, texture, viewpoints) for texture in batch]
                found.setdefault("heads", []).append(self.extractors["inception"](heads))
        return {name: np.concatenate(parts) for name, parts in found.items()}


def _scores(generated: Mapping[str, Floats], reference: Mapping[str, Floats]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for name, suffix in (("inception", ""), ("clip", "-CLIP")):
        pair = generated[name], reference[name]
        values = frechet_distance(*pair), kernel_distance(*pair), *precision_and_recall(*pair)
        scores |= dict(zip((name + suffix for name in ("FID", "KID", "Precision", "Recall")), values, strict=True))
    if "heads" in generated:
        pair = generated["heads"], reference["heads"]
        scores |= {"3D-FID": frechet_distance(*pair), "3D-KID": kernel_distance(*pair)}
    return scores


def _summary(values: Sequence[float]) -> Score:
    return Score(fmean(values), stdev(values) if len(values) > 1 else None)


def _require_new_picture(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise PedspecError(f"{path}: the overlay is a picture, so its name must end in .png or .jpg")
    if path.exists():
        raise PedspecError(f"{path} already exists. Name a new file.")
