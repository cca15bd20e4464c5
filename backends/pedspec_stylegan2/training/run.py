"""A training run: its textures, its networks and its folder of checkpoints."""

import itertools
import json
import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch

from pedspec.backend.codecs import encode_image
from pedspec.errors import InputError
from pedspec.model.digest import digest
from pedspec.streams import stream
from pedspec_stylegan2.devices import seeded
from pedspec_stylegan2.folder import TextureFolder, read_batches, require_empty, resized, shuffled, writing_to
from pedspec_stylegan2.labels import find_labels, read_labels
from pedspec_stylegan2.network.checkpoint import load_generator, save_generator
from pedspec_stylegan2.network.discriminator import Discriminator
from pedspec_stylegan2.network.generator import Generator, Shape, standard_channels
from pedspec_stylegan2.network.layers import initialise
from pedspec_stylegan2.network.sampler import Sampler, to_pictures
from pedspec_stylegan2.progress import tracked
from pedspec_stylegan2.settings import TrainSettings, flag
from pedspec_stylegan2.training.processes import Processes, joined
from pedspec_stylegan2.training.state import STATE, read_run_settings, restore_state, save_state
from pedspec_stylegan2.training.subset import balanced_subset
from pedspec_stylegan2.training.trainer import Trainer

_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_TILE = 4, 6, 256

_log = logging.getLogger(__name__)


def train(
    textures: Path | str,
    out: Path | str,
    *,
    labels: Path | str | None = None,
    keys: Mapping[str, str] | None = None,
    start: Path | str | None = None,
    resume: bool = False,
    device: str | None = None,
    **options: Any,
) -> Path:
    """Train a generator on a folder of textures, and return its last checkpoint in `out`.

    `start` is a generator to fine-tune. `options` are the fields of `TrainSettings`; a resumed run keeps its own.
    """
    out = Path(out)
    # A run that stopped before its first checkpoint has nothing to restore.
    began = read_run_settings(out / STATE) if resume and (out / STATE).exists() else {}
    kept = {field.name: began[flag(field.name)] for field in fields(TrainSettings) if flag(field.name) in began}
    settings = TrainSettings(**kept | options)
    if not resume:
        require_empty(out, "Pass --resume to go on with its run, or name a new folder.")
    folder = TextureFolder(Path(textures))
    paths = _chosen(folder, Path(labels) if labels else find_labels(folder), keys, settings)
    generator = _generator(folder, Path(start) if start else None, settings)
    discriminator = Discriminator(
        standard_channels(generator.shape.resolution, settings.channel_base, settings.channel_max)
    )
    initialise(discriminator, seeded(settings.seed, "discriminator"))
    run = {flag(name): value for name, value in asdict(settings).items()}
    run["the generator"] = str(generator.shape)
    run["the list of textures"] = digest([path.relative_to(folder.root) for path in paths])

    with joined(device) as processes:
        if settings.batch % processes.size:
            raise InputError(f"--batch {settings.batch} cannot be shared evenly among {processes.size} processes")
        trainer = Trainer(generator, discriminator, settings, processes)
        if began:
            restore_state(out / STATE, trainer, began, run)
        elif resume:
            require_empty(out, f"It holds no {STATE} to resume from.")
        processes.wait()  # every process has looked at the folder before one writes to it
        with writing_to(out):
            for figures in _train_between_snapshots(trainer, paths, settings, processes):
                if processes.rank == 0:
                    _snapshot(out, trainer, settings, figures)
                    save_state(out / STATE, trainer, run)
        processes.wait()
    return _checkpoint(out, trainer, settings)


def _chosen(
    folder: TextureFolder, labels: Path | None, keys: Mapping[str, str] | None, settings: TrainSettings
) -> list[Path]:
    if not (labels and settings.subset):
        _log.info("Training on all %d textures, without balancing them by age and sex.", len(folder))
        return folder.paths
    subset = balanced_subset(read_labels(folder, labels, keys, beards=False), settings.subset, settings.seed)
    if not len(subset):
        raise InputError(f"{labels}: no texture falls in a subset of {settings.subset}. Raise --subset.")
    _log.info("Training on %d of %d textures, balanced by age and sex.", len(subset), len(folder))
    return [folder.paths[index] for index in subset]


def _generator(folder: TextureFolder, start: Path | None, settings: TrainSettings) -> Generator:
    if start:
        generator = load_generator(start)
        if settings.resolution not in (None, generator.shape.resolution):
            raise InputError(f"{start}: draws {generator.shape.resolution} pixels, not {settings.resolution}")
    else:
        resolution = settings.resolution or max(8, 1 << folder.size.bit_length() - 1)
        if resolution.bit_count() != 1:
            raise InputError(f"--resolution is {resolution}, but must be a power of two")
        channels = standard_channels(resolution, settings.channel_base, settings.channel_max)
        generator = Generator(Shape(channels, settings.latent_size, settings.latent_size, settings.mapping_layers))
        initialise(generator, seeded(settings.seed, "generator"))
    if generator.shape.resolution > folder.size:
        raise InputError(
            f"{folder.root}: textures of {folder.size} pixels are too small to train at {generator.shape.resolution}"
        )
    return generator


def _train_between_snapshots(
    trainer: Trainer, paths: Sequence[Path], settings: TrainSettings, processes: Processes
) -> Iterator[dict[str, float]]:
    """Train, and pause for each snapshot with the mean figures since the one before."""
    done = int(trainer.steps)
    last, every = (max(1, math.ceil(1000 * kimg / settings.batch)) for kimg in (settings.kimg, settings.snapshot_kimg))
    order = itertools.islice(shuffled(len(paths), settings.batch, settings.seed), done, last)
    shares = ([paths[index] for index in batch[processes.rank :: processes.size]] for batch in order)
    batches = read_batches(shares, trainer.generator.shape.resolution)
    figures = defaultdict(list)
    for step, textures in enumerate(tracked(batches, "Training", last - done, shown=processes.rank == 0), done + 1):
        if settings.mirror:
            flipped = stream(settings.seed, "mirror", step, processes.rank).random(len(textures)) < 0.5
            textures[flipped] = textures[flipped, :, ::-1]
        for name, value in trainer.step(to_pictures(torch.from_numpy(textures).to(processes.device))).items():
            figures[name].append(value)
        if step % every == 0 or step == last:
            yield {name: round(fmean(values), 4) for name, values in figures.items()}
            figures.clear()


def _checkpoint(out: Path, trainer: Trainer, settings: TrainSettings) -> Path:
    return out / f"generator-{int(trainer.steps) * settings.batch:08d}.safetensors"


def _snapshot(out: Path, trainer: Trainer, settings: TrainSettings, figures: Mapping[str, float]) -> None:
    """The averaged generator, a sheet of the same latents each time, and a line of the log."""
    checkpoint = _checkpoint(out, trainer, settings)
    save_generator(trainer.average, checkpoint)
    sampler = Sampler(trainer.average, trainer.steps.device)
    z = stream(settings.seed, "sheet").standard_normal((_SHEET_ROWS, _SHEET_COLUMNS, sampler.shape.z_size))
    tile = min(_SHEET_TILE, sampler.shape.resolution)
    rows = [np.hstack([resized(texture, tile) for texture in sampler.textures(sampler.latents(row))]) for row in z]
    checkpoint.with_suffix(".png").write_bytes(encode_image(np.vstack(rows), ".png"))
    with (out / "log.jsonl").open("a", encoding="utf-8") as log:
        log.write(json.dumps({"textures": int(trainer.steps) * settings.batch, **figures}) + "\n")
    _log.info("%s  %s", checkpoint.name, "  ".join(f"{name} {value:.3g}" for name, value in figures.items()))
