import json

import pytest

import pedspec
from pedspec.engine.run.real import check_real
from pedspec.errors import InputError
from pedspec.formats.sources.index import read_index
from pedspec.planner.mix import draw_real


class Specs:
    """Specs that draw only on real sources, so that no backend starts."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, splits, sources, **others):
        splits = {name: mix if "mix" in mix else {"mix": mix} for name, mix in splits.items()}
        path = self.folder / "spec.yaml"
        path.write_text(json.dumps({"pedspec": 1, "splits": splits, "sources": sources, **others}, default=str))
        return path

    def names(self, splits, sources, **others):
        """By split, each drawn frame's name by its number."""
        names = {}
        for draw in draw_real(pedspec.load_spec(self.write(splits, sources, **others))):
            names.setdefault(draw.split, {}).update(zip(draw.numbers, (r.name for r in draw.records), strict=True))
        return names

    def frames(self, format, path, part="train", **keys):
        """All of a source's frames, by name."""
        spec = pedspec.load_spec(self.write({part: {"it": "all"}}, {"it": {"format": format, "path": path, **keys}}))
        return sorted(check_real(spec, draw_real(spec)).frames, key=lambda frame: frame.name)

    def refusal(self, *arguments, **keys):
        with pytest.raises(InputError) as caught:
            self.frames(*arguments, **keys)
        return str(caught.value)

    def records(self, format, path, **keys):
        """Of all its splits, by name."""
        spec = pedspec.load_spec(self.write({"train": {"it": "all"}}, {"it": {"format": format, "path": path, **keys}}))
        return {record.name: record for record in read_index(spec.sources[0]).records}

    def compile(self, splits, sources, output="out", **others):
        return pedspec.compile(self.write(splits, sources, **others), self.folder / output)


@pytest.fixture
def specs(tmp_path, monkeypatch):
    monkeypatch.setenv("PEDSPEC_CACHE", str(tmp_path / "own cache"))
    return Specs(tmp_path)
