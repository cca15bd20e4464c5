"""The settings of the `textures` subcommands. Each field is also a command-line option, with this help."""

from dataclasses import dataclass, field, fields
from typing import Any

from pedspec.errors import InputError


def _option(default: Any, text: str, least: float | None = None) -> Any:
    return field(default=default, metadata={"help": text, "least": least})


class _Settings:
    def __post_init__(self: Any) -> None:
        for option in fields(self):
            value, least = getattr(self, option.name), option.metadata["least"]
            if None not in (value, least) and not value >= least:
                raise InputError(f"{flag(option.name)} is {value}, but must be at least {least}")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class TrainSettings(_Settings):
    kimg: float = _option(5000.0, "How long to train, in thousands of real textures shown.", 0)
    snapshot_kimg: float = _option(100.0, "Thousands of textures between checkpoints.", 0)
    batch: int = _option(32, "Textures in a step, over all processes.", 1)
    resolution: int | None = _option(None, "A power of two.  [default: the largest that the textures fill]", 8)
    channel_base: int = _option(32768, "A layer has this many channels, divided by its resolution.", 1)
    channel_max: int = _option(512, "The most channels in a layer.", 1)
    latent_size: int = _option(512, "The length of z and of w.", 1)
    mapping_layers: int = _option(8, "Layers between z and w.", 1)
    rate: float = _option(0.002, "The discriminator's learning rate.", 0)
    generator_rate: float | None = _option(None, "The generator's learning rate.  [default: the same]", 0)
    warmup_kimg: float = _option(0.0, "Train only the discriminator at first, to catch up with --start.", 0)
    gamma: float | None = _option(None, "The weight of R1.  [default: 0.0002 x resolution^2 / batch]", 0)
    path_weight: float = _option(2.0, "The weight of the path-length term.", 0)
    mixing: float = _option(0.9, "The share of samples whose styles come from two latents.", 0)
    ema_kimg: float = _option(10.0, "The half-life of the averaged generator, which is the one saved.", 0)
    augment_target: float = _option(0.6, "Augmentation grows while the discriminator overfits more. 1 is off.", 0)
    stored_noise: bool = _option(False, "Train with the generator's stored noise maps, not fresh ones.")
    mirror: bool = _option(True, "Also show each texture flipped left to right.")
    subset: int = _option(24355, "Take at most this many labelled textures, balanced by age and sex. 0 takes all.", 0)
    seed: int = _option(0, "Another seed gives another run.")


@dataclass(frozen=True)
class FitSettings(_Settings):
    samples: int = _option(5000, "Latents from which the directions are learnt.", 100)
    annotator_steps: int = _option(4000, "Training steps of the annotator, of 32 textures each.", 1)
    anomaly: str = _option("resnet50", "The anomaly gate: resnet50 (downloads its weights once), small or local.")
    licence: str = _option("unknown", "The terms of the generator and of what it was trained on.")
    commercial_use: bool = _option(False, "Whether those terms allow commercial use. FFHQ-UV's do not.")
    note: str = _option("", "Where the generator comes from, for model.json.")
    seed: int = _option(0, "Another seed gives another fit.")


@dataclass(frozen=True)
class MetricSettings(_Settings):
    samples: int = _option(5000, "Textures from each source in a repeat, and at most from the reference.", 2)
    repeats: int = _option(3, "How often each source is sampled, for the spread.", 1)
    truncation: float = _option(1.0, "The share of a latent's distance from the mean that is kept.", 0)
    heads: bool = _option(True, "Also render each texture on a head, for 3D-FID and 3D-KID.")
    renderer: str = _option("raster", "The camera backend that renders the heads.")
    seed: int = _option(0, "Another seed gives other samples and viewpoints.")


@dataclass(frozen=True)
class SampleSettings(_Settings):
    truncation: float = _option(0.7, "The share of a latent's distance from the mean that edits and pedestrians keep.")
    renderer: str = _option("raster", "The camera backend that renders the pedestrians.")
    seed: int = _option(0, "Another seed gives other people.")
