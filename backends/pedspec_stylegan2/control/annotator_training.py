"""Train the annotator on a labelled folder."""

import itertools
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pedspec.model.arrays import Bools
from pedspec.streams import stream
from pedspec_stylegan2.control.annotator import Annotator
from pedspec_stylegan2.control.cells import LABELS
from pedspec_stylegan2.devices import Batch, seeded
from pedspec_stylegan2.folder import read_batches, read_texture, shuffled
from pedspec_stylegan2.network.layers import initialise
from pedspec_stylegan2.progress import tracked

_BATCH = 32
_MOST_HELD_OUT = 1000


def train_annotator(
    paths: Sequence[Path], labels: Bools, size: int, steps: int, seed: int, device: torch.device
) -> tuple[Annotator, dict[str, float]]:
    """The annotator, and each label's accuracy on the tenth of the textures that it was not shown."""
    order = stream(seed, "held out").permutation(len(paths))
    held_out, shown = np.split(order, [min(max(1, len(paths) // 10), _MOST_HELD_OUT)])
    annotator, random = Annotator(size), seeded(seed, "annotator")
    _initialise(annotator, random)
    annotator.to(device).train()
    # A rare label counts for more, though not so much that doubtful faces all get it.
    odds = (1 + (~labels[shown]).sum(0)) / (1 + labels[shown].sum(0))
    rarity = torch.tensor(np.sqrt(odds), dtype=torch.float32, device=device)
    optimiser = torch.optim.AdamW(annotator.parameters(), 0.01, weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)

    def learn(textures: Tensor, wanted: Tensor, part_size: int) -> None:
        optimiser.zero_grad()
        for part, answers in zip(textures.split(part_size), wanted.split(part_size), strict=True):
            logits = annotator(part)
            functional.binary_cross_entropy_with_logits(logits, answers, pos_weight=rarity, reduction="sum").backward()

    rows, rows_to_read = itertools.tee(shown[batch] for batch in shuffled(len(shown), _BATCH, seed))
    batches = read_batches(([paths[row] for row in batch] for batch in itertools.islice(rows_to_read, steps)), size)
    memory = Batch(_BATCH)
    for textures, batch in zip(tracked(batches, "Training the annotator", steps), rows, strict=False):
        wanted = torch.tensor(labels[batch], dtype=torch.float32, device=device)
        memory.run(partial(learn, _varied(torch.from_numpy(textures).to(device), random), wanted))
        optimiser.step()
        schedule.step()

    annotator.cpu().eval()
    answers = np.concatenate([annotator.annotate([read_texture(paths[row], size)]) for row in held_out])
    return annotator, dict(zip(LABELS, (answers == labels[held_out]).mean(0).round(4).tolist(), strict=True))


@torch.no_grad()
def _initialise(annotator: Annotator, random: torch.Generator) -> None:
    initialise(annotator, random)
    for module in annotator.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.reset_parameters()
        elif isinstance(module, torch.nn.Conv2d):
            module.weight *= 0.2


def _varied(textures: Tensor, random: torch.Generator) -> Tensor:
    """Mirrored, softened and shifted at random, since a generator's textures are never quite its training set's."""
    flip, softness = torch.rand(2, len(textures), 1, 1, 1, generator=random).to(textures.device)
    x = torch.where(flip < 0.5, textures.flip(2), textures).float()
    x = x.lerp((x + x.roll(1, 1) + x.roll(1, 2) + x.roll((1, 1), (1, 2))) / 4, softness.square())
    return x.roll(torch.randint(-1, 2, (2,), generator=random).tolist(), (1, 2))
