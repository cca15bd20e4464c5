"""The backbone and the neck: from an image to features at strides 8, 16 and 32."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from pedspec_yolo.v7.blocks import Chain, Down, Elan, Maker, Pool, Pyramid, RepConv, Up


class _Full:
    """YOLOv7's choice of blocks. The neck's are sized by a level's channels in this network."""

    stages = ((64, 256), (128, 512), (256, 1024), (256, 1024))  # hidden and output channels

    def __init__(self, width: float) -> None:
        self.conv = Maker(width, nn.SiLU)

    def stem(self) -> Chain:
        return Chain(self.conv, 3, (32, 3, 1), (64, 3, 2), (64, 3, 1), (128, 3, 2))

    def halve(self, inputs: int, nominal: int) -> Any:
        return Down(self.conv, inputs, nominal // 2)

    def stage(self, inputs: int, hidden: int, out: int) -> Elan:
        return Elan(self.conv, inputs, hidden, out, inner=hidden, depth=4, stride=2)

    def pyramid(self, inputs: int) -> Pyramid:
        return Pyramid(self.conv, inputs, 512, tiny=False)

    def up(self, inputs: int, skipped: int, level: int) -> Up:
        return Up(self.conv, inputs, skipped, level)

    def down(self, inputs: int, level: int) -> Any:
        return Down(self.conv, inputs, level // 2)

    def merge(self, inputs: int, level: int) -> Elan:
        return Elan(self.conv, inputs, level, level, inner=level // 2, depth=4, stride=1)

    def exit(self, inputs: int, level: int) -> Any:
        return RepConv(self.conv, inputs, 2 * level)


class _Tiny(_Full):
    stages = ((32, 64), (64, 128), (128, 256), (256, 512))

    def __init__(self, width: float) -> None:
        self.conv = Maker(width, partial(nn.LeakyReLU, 0.1, inplace=True))

    def stem(self) -> Chain:
        return Chain(self.conv, 3, (32, 3, 2), (64, 3, 2))

    def halve(self, inputs: int, nominal: int) -> Any:
        return Pool(inputs)

    def stage(self, inputs: int, hidden: int, out: int) -> Elan:
        return Elan(self.conv, inputs, hidden, out, inner=hidden, depth=2, stride=1)

    def pyramid(self, inputs: int) -> Pyramid:
        return Pyramid(self.conv, inputs, 256, tiny=True)

    def up(self, inputs: int, skipped: int, level: int) -> Up:
        return Up(self.conv, inputs, skipped, level // 2)

    def down(self, inputs: int, level: int) -> Any:
        return self.conv(inputs, level // 2, 3, 2)

    def merge(self, inputs: int, level: int) -> Elan:
        return self.stage(inputs, level // 4, level // 2)

    def exit(self, inputs: int, level: int) -> Any:
        return self.conv(inputs, level, 3)


class Body(nn.Module):
    def __init__(self, tiny: bool, width: float) -> None:
        super().__init__()
        make = _Tiny(width) if tiny else _Full(width)
        self.stages = nn.ModuleList()
        made: list[int] = []
        for index, (hidden, out) in enumerate(make.stages):
            entry = make.halve(made[-1], make.stages[index - 1][1]) if index else make.stem()
            self.stages.append(nn.Sequential(entry, stage := make.stage(entry.channels, hidden, out)))
            made.append(stage.channels)
        self.pyramid = make.pyramid(made[3])
        self.up16 = make.up(self.pyramid.channels, made[2], 256)
        self.middle = make.merge(self.up16.channels, 256)
        self.up8 = make.up(self.middle.channels, made[1], 128)
        self.level8 = make.merge(self.up8.channels, 128)
        self.down16 = make.down(self.level8.channels, 256)
        self.level16 = make.merge(self.down16.channels + self.middle.channels, 256)
        self.down32 = make.down(self.level16.channels, 512)
        self.level32 = make.merge(self.down32.channels + self.pyramid.channels, 512)
        levels = (self.level8, 128), (self.level16, 256), (self.level32, 512)
        exits = [make.exit(block.channels, level) for block, level in levels]
        self.exits = nn.ModuleList(exits)
        self.channels: list[int] = [block.channels for block in exits]

    def forward(self, images: Tensor) -> list[Tensor]:
        stages = [images]
        for stage in self.stages:
            stages.append(stage(stages[-1]))
        *_, stage8, stage16, stage32 = stages
        pyramid = self.pyramid(stage32)
        middle = self.middle(self.up16(pyramid, stage16))
        level8 = self.level8(self.up8(middle, stage8))
        level16 = self.level16(torch.cat([self.down16(level8), middle], 1))
        level32 = self.level32(torch.cat([self.down32(level16), pyramid], 1))
        return [block(level) for block, level in zip(self.exits, (level8, level16, level32), strict=True)]
