"""A classifier of age group, sex and beard that takes no part in fitting.

It shares nothing with the annotator: not its architecture, its input, its labels' form, its seed or its faces.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pedspec.backend.face_tone import skin_tone
from pedspec.model.arrays import Image
from pedspec.model.spec import ATTRIBUTES
from pedspec_painted.painter import paint
from pedspec_painted.population import balanced_identity
from pedspec_painted.traits import draw_traits
from pedspec_stylegan2.control.cells import Cell
from pedspec_stylegan2.folder import resized

_SEED, _SIZE, _FACES, _CHECKED, _EPOCHS, _BATCH = 777, 128, 3840, 480, 5, 32
_CLASSES = (4, 2, 2)


class Judge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv2d(3, 24, 5, stride=2), nn.GroupNorm(4, 24), nn.GELU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(24, 40, 3), nn.GroupNorm(4, 40), nn.GELU(), nn.MaxPool2d(2)),
            *(nn.Flatten(), nn.Dropout(0.2), nn.Linear(40 * 9 * 9, sum(_CLASSES))),
        )

    def forward(self, textures: Tensor) -> tuple[Tensor, ...]:
        x = textures[:, 10:94, 22:106].permute(0, 3, 1, 2).float()
        x = (x - x.mean((2, 3), keepdim=True)) / x.std((2, 3), keepdim=True)
        return self.layers(x).split(_CLASSES, 1)

    @torch.no_grad()
    def cells(self, textures: Image) -> list[Cell]:
        """Skin tone is defined by its measurement, so it needs no judging."""
        seen = torch.from_numpy(np.stack([resized(texture, _SIZE) for texture in textures]))
        answers = torch.stack([logits.argmax(1) for logits in self(seen)], 1).tolist()
        return [
            Cell(ATTRIBUTES["age"][age], ATTRIBUTES["sex"][sex], bool(beard), skin_tone(texture))
            for (age, sex, beard), texture in zip(answers, textures, strict=True)
        ]


def trained_judge() -> tuple[Judge, float]:
    """The judge, and the share of other painted faces that it puts in the right cell."""
    people = [balanced_identity(_SEED, index) for index in range(_FACES + _CHECKED)]
    textures = np.stack([paint(draw_traits(person), _SIZE) for person in people])
    classes = torch.tensor([(ATTRIBUTES["age"].index(p.age), p.sex == "male", p.beard) for p in people])
    with torch.random.fork_rng():
        torch.manual_seed(_SEED)
        judge = Judge()
        optimiser = torch.optim.AdamW(judge.parameters())
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.003, total_steps=_EPOCHS * _FACES // _BATCH)
        for rows in torch.cat([torch.randperm(_FACES) for _ in range(_EPOCHS)]).split(_BATCH):
            logits = judge(torch.from_numpy(textures)[rows])
            optimiser.zero_grad()
            torch.stack(list(map(functional.cross_entropy, logits, classes[rows].T))).sum().backward()
            optimiser.step()
            schedule.step()
    found = judge.eval().cells(textures[_FACES:])
    return judge, float(np.mean([cell == Cell.of(p) for cell, p in zip(found, people[_FACES:], strict=True)]))
