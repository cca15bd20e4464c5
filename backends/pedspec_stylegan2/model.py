"""A model folder: a generator with everything that is needed to draw validated faces from it."""

from dataclasses import dataclass
from pathlib import Path

from pedspec.errors import InputError
from pedspec_stylegan2.control.annotator import Annotator
from pedspec_stylegan2.control.directions import Directions
from pedspec_stylegan2.folder import writing_to
from pedspec_stylegan2.gates import Gates
from pedspec_stylegan2.metadata import EMBEDDED, Metadata, read_metadata, write_metadata
from pedspec_stylegan2.network.checkpoint import load_generator, save_generator
from pedspec_stylegan2.network.generator import Generator


@dataclass(frozen=True, eq=False)
class Model:
    metadata: Metadata
    generator: Generator
    annotator: Annotator
    directions: Directions
    gates: Gates

    @staticmethod
    def load(folder: Path | None = None) -> "Model":
        """The embedded model, unless a folder is named."""
        folder = folder or EMBEDDED
        model = Model(
            read_metadata(folder),
            load_generator(folder / "generator.safetensors"),
            Annotator.load(folder / "annotator.safetensors"),
            Directions.load(folder / "directions.safetensors"),
            Gates.load(folder / "gates.safetensors"),
        )
        if model.directions.mean.tolist() != model.generator.mapping.w_avg.tolist():
            raise InputError(
                f"{folder / 'directions.safetensors'}: belongs to another generator. Run `pedspec textures fit`."
            )
        return model

    def save(self, folder: Path) -> None:
        """The metadata comes last, so that a folder without one is known to be unfinished."""
        with writing_to(folder):
            save_generator(self.generator, folder / "generator.safetensors")
            self.annotator.save(folder / "annotator.safetensors")
            self.directions.save(folder / "directions.safetensors")
            self.gates.save(folder / "gates.safetensors")
            write_metadata(folder, self.metadata)
