"""What is measured: a generator or a folder, as a stream of textures."""

from collections.abc import Iterator
from pathlib import Path

import torch

from pedspec.errors import InputError
from pedspec.model.arrays import Image
from pedspec.streams import stream
from pedspec_stylegan2.folder import TextureFolder, read_texture
from pedspec_stylegan2.network.checkpoint import generator_file, load_generator
from pedspec_stylegan2.network.sampler import Sampler

_CHUNK = 16


class FolderSource:
    """A random `most` of a folder's textures."""

    def __init__(self, path: Path, most: int) -> None:
        self._folder = TextureFolder(path)
        if len(self._folder) < 2:
            raise InputError(f"{path}: holds one texture, and a distribution cannot be measured from fewer than two")
        self.count, self.size = min(most, len(self._folder)), self._folder.size
        self.varies = self.count < len(self._folder)

    def textures(self, *key: int | str) -> Iterator[Image]:
        chosen = stream(*key, "metrics subset").permutation(len(self._folder))[: self.count]
        return (read_texture(self._folder.paths[index]) for index in sorted(chosen))


class GeneratorSource:
    """Samples as the generator draws them, with no quota and no gate."""

    varies = True

    def __init__(self, path: Path, count: int, truncation: float, device: torch.device) -> None:
        self._path, self._truncation, self._device = path, truncation, device
        # Read now, so that a bad file shows before any long work, but not kept: there may be many checkpoints.
        self.count, self.size = count, load_generator(path).shape.resolution

    def textures(self, *key: int | str) -> Iterator[Image]:
        sampler = Sampler(load_generator(self._path), self._device, torch.get_num_threads())
        rng = stream(*key, "metrics latents")
        for start in range(0, self.count, _CHUNK):
            z = rng.standard_normal((min(_CHUNK, self.count - start), sampler.shape.z_size))
            yield from sampler.textures(sampler.latents(z, self._truncation))


Source = FolderSource | GeneratorSource


def open_source(path: Path, count: int, truncation: float, device: torch.device) -> Source:
    if path.is_dir() and not generator_file(path).exists():
        if checkpoints := sorted(path.glob("generator-*.safetensors")):
            raise InputError(f"{path}: is a training run. Name its checkpoints, such as {checkpoints[-1]}")
        return FolderSource(path, count)
    return GeneratorSource(path, count, truncation, device)
