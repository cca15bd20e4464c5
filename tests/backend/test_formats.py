"""Formats as plug-ins: pedspec's own under the contract, and what a third party's can and cannot do."""

import json
from dataclasses import replace
from importlib.metadata import EntryPoint, EntryPoints

import pytest

import pedspec
from pedspec.backend import registry
from pedspec.backend.contract.format import FormatContract
from pedspec.backend.declaration import Format
from pedspec.dataset.write import journal
from pedspec.errors import InputError, PedspecError
from pedspec.formats.declarations import FORMATS
from tests import known_frames as known

for each in FORMATS:
    if each.writer and each.boxes:
        globals()[f"Test_{each.name}"] = type(f"Test_{each.name}", (FormatContract,), {"format": each})


class Notes:
    frame_path, index_path = "notes/{}.txt", "notes/all.txt"

    def __init__(self, *arguments): ...

    def files(self, frame):
        return [(self.frame_path.format(frame.id), b"a frame")]

    def excerpt(self, frame): ...

    def index(self, frame, excerpt): ...

    def finish(self):
        return [(self.index_path, [b"all frames"])]


NOTES = Format("notes", writer=f"{__name__}:Notes", pinhole="all")
TAKEN = [Format(name, writer=NOTES.writer) for name in ("coco", "frames", "..", "pedspec.partial", "a/b", "COCO")]


@pytest.fixture
def install(monkeypatch):
    own = list(registry._entry_points())

    def install(*declared):
        monkeypatch.setitem(globals(), "DECLARED", declared)
        entries = EntryPoints([EntryPoint("a", f"{__name__}:DECLARED", registry.FORMAT_GROUP), *own])
        monkeypatch.setattr(registry, "_entry_points", lambda: entries)
        registry._scan_formats.cache_clear()

    yield install
    registry._scan_formats.cache_clear()


@pytest.fixture
def orphan(install, tmp_path, monkeypatch):
    """A dataset with an export whose plug-in is gone."""
    install(NOTES)
    with monkeypatch.context() as patch:
        spec = replace(known.spec(exports=("coco", "notes")), resolved={"pedspec": 1, "exports": ["coco", "notes"]})
        patch.setattr(known, "spec", lambda **_: spec)
        root = known.write(tmp_path / "out")
    install()
    (root / "notes/mine.txt").write_text("mine")
    return root


def test_a_dataset_opens_and_verifies_without_the_plug_in(orphan):
    assert pedspec.verify(orphan).ok and len(list(pedspec.open_dataset(orphan))) == 4
    (orphan / "notes/000001.txt").write_text("edited")
    assert [(each.kind, each.path) for each in pedspec.verify(orphan).problems] == [("changed", "notes/000001.txt")]


@pytest.mark.parametrize("stopped", [False, True])
def test_recompiling_without_the_plug_in_removes_its_files_and_no_others(orphan, monkeypatch, stopped):
    if stopped:
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(journal._Copies, "drop", lambda _, path: 1 / ("notes" not in path))
            known.write(orphan, key="two", exports=("coco",))
        assert not (orphan / "pedspec.lock").exists()
    assert pedspec.verify(known.write(orphan, key="two", exports=("coco",))).ok
    assert [path.name for path in (orphan / "notes").iterdir()] == ["mine.txt"]


def test_an_edited_lock_cannot_claim_a_users_folder(tmp_path):
    root = known.write(tmp_path / "out")
    (root / "mine").mkdir()
    (root / "mine/000000.txt").write_text("mine")
    lock, entry = json.loads((root / "pedspec.lock").read_text()), (root / "manifest.jsonl").read_text().split("\n")[0]
    lock["spec"]["exports"], entry = ["mine"], json.loads(entry)
    entry["files"].append({"path": "mine/000000.txt", "sha256": "0", "size": 4})
    (root / "pedspec.lock").write_text(json.dumps(lock))
    (root / "manifest.jsonl").write_text(json.dumps(entry))
    known.write(root, key="two", exports=())
    assert (root / "mine/000000.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("which", "path"),
    [
        *(("frame_path", path) for path in ("coco/{}.txt", "../{}.txt", "notes/../../{}.txt", "notes/x{}.txt")),
        *(("index_path", path) for path in ("pedspec.lock", "frames/a", "notes2/a", "notes/..\\a", "notes/", "notes")),
    ],
)
def test_a_writer_is_kept_to_its_own_folder(install, monkeypatch, tmp_path, which, path):
    install(NOTES)
    monkeypatch.setattr(Notes, which, path)
    with pytest.raises(PedspecError, match="the notes export cannot write"):
        known.write(tmp_path / "out", exports=("coco", "notes"))
    assert known.contents(tmp_path) == {}


@pytest.mark.parametrize("declared", TAKEN, ids=lambda declared: declared.name)
def test_a_plug_in_cannot_take_a_name_that_is_in_use_or_is_no_plain_folder(install, declared):
    install(declared)
    assert tuple(registry.formats().values()) == FORMATS and declared.name in registry.broken()["a"]


@pytest.mark.parametrize(
    ("rig", "message"),
    [
        ("{use: kitti, cameras: null}", "notes cannot be written without a camera"),
        ("a2d2", "notes holds pinhole cameras"),
    ],
)
def test_validate_and_the_schema_go_by_the_declaration(install, tmp_path, rig, message):
    install(NOTES)
    assert pedspec.schema()["properties"]["exports"]["items"]["enum"][-1] == "notes"
    (spec := tmp_path / "spec.yaml").write_text("pedspec: 1\nsplits: {train: {frames: 1}}\n")
    assert pedspec.load_spec(spec).exports == ("coco", "yolo", "kitti")
    assert pedspec.load_spec(spec, ["exports=[notes, coco]"]).exports == ("coco", "notes")
    with pytest.raises(InputError, match=message):
        pedspec.load_spec(spec, ["exports=[notes]", f"rig={rig}"])
