"""The blocks that both networks are made of. Each knows its output's `channels`."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval


class Conv(nn.Module):
    def __init__(self, inputs: int, channels: int, kernel: int, stride: int, activation: nn.Module) -> None:
        super().__init__()
        self.channels = channels
        self.conv = nn.Conv2d(inputs, channels, kernel, stride, kernel // 2, bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(channels, eps=1e-3, momentum=0.03)
        self.activation = activation

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.norm(self.conv(x)))

    def fuse(self) -> None:
        assert isinstance(self.norm, nn.BatchNorm2d)
        self.conv, self.norm = fuse_conv_bn_eval(self.conv, self.norm), nn.Identity()


@dataclass(frozen=True)
class Maker:
    """Makes one network's convolutions. Output channels are given as at full width, inputs as they are."""

    width: float
    activation: Callable[[], nn.Module]

    def __call__(self, inputs: int, channels: int, kernel: int = 1, stride: int = 1) -> Conv:
        return Conv(inputs, max(8, round(channels * self.width / 8) * 8), kernel, stride, self.activation())


class Chain(nn.Sequential):
    """Convolutions in a row, each as (channels, kernel, stride)."""

    def __init__(self, conv: Maker, inputs: int, *layers: tuple[int, int, int]) -> None:
        super().__init__()
        self.channels = inputs
        for layer in layers:
            self.append(made := conv(self.channels, *layer))
            self.channels = made.channels


class Elan(nn.Module):
    """Two 1x1 branches, one of which feeds `depth` 3x3s. Every `stride`th of those joins the two."""

    def __init__(self, conv: Maker, inputs: int, hidden: int, out: int, inner: int, depth: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.aside, self.main = conv(inputs, hidden), conv(inputs, hidden)
        self.chain = Chain(conv, self.main.channels, *[(inner, 3, 1)] * depth)
        self.join = conv(2 * self.main.channels + depth // stride * self.chain.channels, out)
        self.channels = self.join.channels

    def forward(self, x: Tensor) -> Tensor:
        taps = [self.main(x)]
        for layer in self.chain:
            taps.append(layer(taps[-1]))
        return self.join(torch.cat([*taps[:: -self.stride], self.aside(x)], 1))


class Down(nn.Module):
    def __init__(self, conv: Maker, inputs: int, half: int) -> None:
        super().__init__()
        self.pooled = conv(inputs, half)
        self.strided = Chain(conv, inputs, (half, 1, 1), (half, 3, 2))
        self.channels = 2 * self.pooled.channels

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([self.strided(x), self.pooled(functional.max_pool2d(x, 2))], 1)


class Pool(nn.MaxPool2d):
    def __init__(self, inputs: int) -> None:
        super().__init__(2)
        self.channels = inputs


class Up(nn.Module):
    def __init__(self, conv: Maker, inputs: int, skipped: int, half: int) -> None:
        super().__init__()
        self.coarse, self.skip = conv(inputs, half), conv(skipped, half)
        self.channels = 2 * self.skip.channels

    def forward(self, x: Tensor, skip: Tensor) -> Tensor:
        return torch.cat([self.skip(skip), functional.interpolate(self.coarse(x), scale_factor=2.0)], 1)


class Pyramid(nn.Module):
    """Spatial pyramid pooling beside a 1x1 branch. The tiny form has no 3x3s, and lists its widest pool first."""

    def __init__(self, conv: Maker, inputs: int, out: int, tiny: bool) -> None:
        super().__init__()
        self.tiny = tiny
        layers = [(out, 1, 1), (out, 3, 1), (out, 1, 1)]
        self.before = Chain(conv, inputs, *layers[: 1 if tiny else 3])
        self.channels = self.before.channels
        self.after = Chain(conv, 4 * self.channels, *layers[: 1 if tiny else 2])
        self.aside, self.join = conv(inputs, out), conv(2 * self.channels, out)

    def forward(self, x: Tensor) -> Tensor:
        pools = [self.before(x)]
        for _ in range(3):  # 5x5 pools in a row see 5, 9 and 13 cells
            pools.append(functional.max_pool2d(pools[-1], 5, 1, 2))
        pooled = self.after(torch.cat(pools[::-1] if self.tiny else pools, 1))
        return self.join(torch.cat([pooled, self.aside(x)], 1))


class RepConv(nn.Module):
    def __init__(self, conv: Maker, inputs: int, out: int) -> None:
        super().__init__()
        linear = Maker(conv.width, nn.Identity)
        self.wide, self.narrow = linear(inputs, out, 3), linear(inputs, out, 1)
        self.channels = self.wide.channels

    def forward(self, x: Tensor) -> Tensor:
        return functional.silu(self.wide(x) + self.narrow(x))
