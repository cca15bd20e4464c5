"""One step of StyleGAN2's training, and the state that carries from each step to the next."""

import copy
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from pedspec_stylegan2.devices import Batch, seeded, training_dtype
from pedspec_stylegan2.network.discriminator import Discriminator
from pedspec_stylegan2.network.generator import Generator
from pedspec_stylegan2.settings import TrainSettings
from pedspec_stylegan2.training.augment import augmented
from pedspec_stylegan2.training.processes import Processes

# The regularisers are lazy: they run once in so many steps, with their weight multiplied to match.
_R1_EVERY = 16
_PATH_EVERY = 4
_PATH_DECAY = 0.01  # of the running mean of path lengths, as in StyleGAN2
_MEAN_W_DECAY = 0.005  # likewise, of the mean latent
_AUGMENT_TEXTURES = 500_000  # that it takes for the probability to go from 0 to 1

# From some real pictures: a loss for each, and (N, ...) values whose mean the step wants to know.
Loss = Callable[[Tensor], tuple[Tensor, Tensor]]


def _adam(network: nn.Module, rate: float, every: int) -> torch.optim.Adam:
    share = every / (every + 1)  # of the optimiser's steps that are not the regulariser's
    return torch.optim.Adam(network.parameters(), rate * share, betas=(0.0, 0.99**share))


class Trainer(nn.Module):
    """Its state dict and its optimisers' moments are all that a run needs to go on exactly as it would have."""

    steps: Tensor
    augment_probability: Tensor
    path_length: Tensor

    def __init__(
        self, generator: Generator, discriminator: Discriminator, settings: TrainSettings, processes: Processes
    ) -> None:
        super().__init__()
        self.generator, self.discriminator = generator, discriminator
        self.average = copy.deepcopy(generator).requires_grad_(False)
        self.register_buffer("steps", torch.tensor(0))
        self.register_buffer("augment_probability", torch.tensor(0.0))
        self.register_buffer("path_length", torch.tensor(0.0))
        self.to(processes.device)
        generator_rate = settings.rate if settings.generator_rate is None else settings.generator_rate
        self.optimisers = {
            "generator": _adam(generator, generator_rate, _PATH_EVERY),
            "discriminator": _adam(discriminator, settings.rate, _R1_EVERY),
        }
        self._settings, self._processes, self._dtype = settings, processes, training_dtype(processes.device)
        self._gamma = (
            2e-4 * generator.shape.resolution**2 / settings.batch if settings.gamma is None else settings.gamma
        )
        self._batch = Batch(settings.batch // processes.size)

    def step(self, reals: Tensor) -> dict[str, float]:
        """Learn from this process's share of a batch, and return figures to watch."""
        settings, step = self._settings, int(self.steps)
        self._random = seeded(settings.seed, "draws", step, self._processes.rank)
        self._noise = seeded(settings.seed, "noise", step, self._processes.rank, device=self._processes.device)
        real_sign, real, fake = self._update("discriminator", self._discriminator_loss, reals).tolist()
        figures = {"real_score": real, "fake_score": fake}
        if step % _R1_EVERY == 0 and self._gamma:
            figures["r1"] = self._update("discriminator", self._r1_loss, reals).item()
        if step * settings.batch >= 1000 * settings.warmup_kimg:
            mean_w = self._update("generator", self._generator_loss, reals)
            self.generator.mapping.w_avg.lerp_(mean_w, _MEAN_W_DECAY)
            if step % _PATH_EVERY == 0 and settings.path_weight:
                length = self._update("generator", self._path_loss, reals[: max(1, len(reals) // 2)])
                self.path_length.lerp_(length, _PATH_DECAY if self.path_length else 1.0)
                figures["path_length"] = length.item()
            self._follow_generator()
        change = settings.batch / _AUGMENT_TEXTURES
        self.augment_probability.add_(change if real_sign > settings.augment_target else -change).clamp_(0, 1)
        self.steps += 1
        return figures | {"augment": self.augment_probability.item()}

    def _update(self, name: str, loss: Loss, reals: Tensor) -> Tensor:
        """One optimiser step. When memory is short, the same batch goes through in smaller parts."""
        for other in self.optimisers:
            self.get_submodule(other).requires_grad_(other == name)
        parameters = list(self.get_submodule(name).parameters())

        def accumulate(size: int) -> Tensor:
            self.zero_grad()
            watched = []
            for part in reals.split(size):
                losses, values = loss(part)
                (losses.sum() / len(reals)).backward(inputs=parameters)
                watched.append(values.detach())
            return torch.cat(watched).mean(0)

        watched = self._batch.run(accumulate)
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        shared = self._processes.mean(torch.cat([gradient.flatten() for gradient in gradients])).nan_to_num_(
            0, 1e5, -1e5
        )
        for gradient, values in zip(gradients, shared.split([g.numel() for g in gradients]), strict=True):
            gradient.copy_(values.view_as(gradient))
        self.optimisers[name].step()
        return self._processes.mean(watched)

    def _latents(self, count: int) -> Tensor:
        """(N, styles, w). Mixed samples switch to a second latent at a random layer."""
        shape, device = self.generator.shape, self._processes.device
        z = torch.randn(2 * count, shape.z_size, generator=self._random)
        first, second = self.generator.mapping(z.to(device))[:, None].chunk(2)
        switch = torch.randint(1, shape.styles, (count, 1, 1), generator=self._random)
        mixed = torch.rand(count, 1, 1, generator=self._random) < self._settings.mixing
        return torch.where((mixed & (torch.arange(shape.styles)[:, None] >= switch)).to(device), second, first)

    def _fakes(self, ws: Tensor) -> Tensor:
        return self.generator(ws, None if self._settings.stored_noise else self._noise, self._dtype)

    def _shown(self, pictures: Tensor) -> Tensor:
        return augmented(pictures, self.augment_probability.item(), self._random)

    def _discriminator_loss(self, reals: Tensor) -> tuple[Tensor, Tensor]:
        fakes = self._fakes(self._latents(len(reals)))
        real, fake = (self.discriminator(self._shown(pictures), self._dtype) for pictures in (reals, fakes))
        return functional.softplus(-real) + functional.softplus(fake), torch.stack([real.sign(), real, fake], 1)

    def _r1_loss(self, reals: Tensor) -> tuple[Tensor, Tensor]:
        # Taken after augmentation, since torch has no second derivative for a warp.
        shown = self._shown(reals).detach().requires_grad_()
        (slope,) = torch.autograd.grad(self.discriminator(shown, self._dtype).sum(), shown, create_graph=True)
        penalty = slope.square().sum((1, 2, 3))
        return penalty * (self._gamma / 2 * _R1_EVERY), penalty

    def _generator_loss(self, reals: Tensor) -> tuple[Tensor, Tensor]:
        ws = self._latents(len(reals))
        return functional.softplus(-self.discriminator(self._shown(self._fakes(ws)), self._dtype)), ws[:, 0]

    def _path_loss(self, reals: Tensor) -> tuple[Tensor, Tensor]:
        """A step in w should change the picture by the same amount, wherever it is taken."""
        ws = self._latents(len(reals))
        fakes = self._fakes(ws)
        probe = torch.randn(fakes.shape, generator=self._noise, device=fakes.device) / fakes.shape[-1]
        (slope,) = torch.autograd.grad((fakes * probe).sum(), ws, create_graph=True)
        lengths = slope.square().sum(2).mean(1).sqrt()
        # A running mean that began at zero would flatten a generator that is already trained.
        usual = self.path_length if self.path_length else lengths.detach().mean()
        return (lengths - usual).square() * (self._settings.path_weight * _PATH_EVERY), lengths

    @torch.no_grad()
    def _follow_generator(self) -> None:
        """Early on the half-life is short, so that the average soon forgets where it began."""
        batch = self._settings.batch
        half_life = min(1000 * self._settings.ema_kimg, 0.05 * int(self.steps) * batch)
        for average, current in zip(self.average.parameters(), self.generator.parameters(), strict=True):
            average.lerp_(current, 1 - 0.5 ** (batch / max(half_life, 1e-8)))
        self.average.mapping.w_avg.copy_(self.generator.mapping.w_avg)
