import errno
import json
import os
import shutil
from dataclasses import replace

import pytest

from pedspec.dataset.read import open_dataset
from pedspec.dataset.tree import Tree
from pedspec.dataset.verify import verify
from pedspec.dataset.write.output import open_output
from pedspec.errors import PedspecError
from pedspec.model.spec import Rig
from tests import known_frames as known
from tests.known_frames import contents, write

IMAGE = "frames/train/000/000000_front.png"
LABELS = "kitti/training/label_2/000001.txt"


def is_current(root, key="one"):
    with open_output(root) as output:
        return output.is_current(key)


def watched(frames, reads):
    def watch(frame, blobs):
        return {
            name: replace(blob, read=lambda blob=blob: reads.append(frame.id + blob.suffix) or blob.read())
            for name, blob in blobs.items()
        }

    return [replace(frame, images=watch(frame, frame.images), scans=watch(frame, frame.scans)) for frame in frames]


def flip_a_byte(path):
    """An edit that keeps the size."""
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_frames_read_back_as_they_were_written_whatever_is_exported(tmp_path):
    dataset = open_dataset(write(tmp_path / "out", exports=()))
    assert dataset.lock.frames == {"train": 3, "val": 1}
    assert dataset.lock.spec == {"pedspec": 1, "name": "boxes"}
    for read, written in zip(dataset.frames(), known.frames(), strict=True):
        assert replace(read, images={}, scans={}) == replace(written, images={}, scans={})
        assert read.images["front"].read() == written.images["front"].read()
        assert read.scans["top"].read() == written.scans["top"].read()
    assert [frame.id for frame in dataset.frames("val")] == ["100000"]


def test_an_image_is_stored_once(root):
    assert (root / IMAGE).samefile(root / "yolo/images/train/000000.png")
    assert (root / IMAGE).stat().st_nlink == 3
    assert (root / "kitti/training/velodyne/000000.bin").stat().st_nlink == 2


def test_a_disk_without_hard_links_gets_the_same_files(root, tmp_path, monkeypatch):
    def refuse(*paths):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    assert contents(write(tmp_path / "fat")) == contents(root)


@pytest.mark.parametrize(
    ("frames", "options"),
    [
        (known.frames(train=5), {}),
        (known.frames(train=1, val=0), {"exports": ("coco",)}),
        (known.frames(seed=1, suffix=".jpg"), {}),
        (known.frames(rig=Rig((), (known.lidar(),))), {"rig": Rig((), (known.lidar(),))}),
    ],
)
def test_a_recompile_equals_a_fresh_compile_both_ways(root, tmp_path, frames, options):
    first = contents(root)
    assert contents(write(root, frames, "two", **options)) == contents(
        write(tmp_path / "new", frames, "two", **options)
    )
    assert contents(write(root)) == first


def test_only_new_and_damaged_files_are_read(tmp_path):
    root = write(tmp_path / "out", exports=("coco",))
    flip_a_byte(root / IMAGE)
    reads = []
    write(root, watched(known.frames(train=4), reads), "two")
    assert reads == ["000000.png", "000003.png", "000003.bin"]
    assert verify(root).ok


def test_an_untouched_dataset_is_current_without_being_read(root, monkeypatch):
    before = contents(root)
    monkeypatch.delattr(Tree, "sha256")
    assert is_current(root)
    assert not is_current(root, "two")
    assert contents(root) == before


def test_a_copy_is_hashed_once(root, tmp_path, monkeypatch):
    copy = shutil.copytree(root, tmp_path / "copy", copy_function=shutil.copyfile)
    assert is_current(copy)
    monkeypatch.delattr(Tree, "sha256")
    assert is_current(copy)


@pytest.mark.parametrize("damage", [flip_a_byte, os.unlink])
@pytest.mark.parametrize(
    "path", ["yolo/images/train/000000.png", LABELS, "coco/val.json", "report.html", "manifest.jsonl", "pedspec.lock"]
)
def test_a_damaged_file_is_noticed_and_restored(root, path, damage):
    before = contents(root)
    damage(root / path)
    assert not verify(root).ok
    assert not is_current(root)
    assert contents(write(root)) == before


def test_an_edit_is_noticed_in_a_copy_made_after_it(root, tmp_path):
    flip_a_byte(root / LABELS)
    copy = shutil.copytree(root, tmp_path / "copy")
    (copy / "pedspec.lock").touch()
    assert not is_current(copy)


def test_the_users_files_outlive_the_formats_around_them(root):
    mine = ["notes.txt", "kitti/kitti_infos.pkl", "yolo/labels/train/000009.txt", "frames/val/100/100000.jpg"]
    for path in mine:
        (root / path).write_text("mine")
    assert is_current(root)
    write(root, known.frames(val=0), "two", exports=("coco",))
    assert [(root / path).read_text() for path in mine] == ["mine"] * 4
    assert not (root / "kitti/training").exists()
    assert verify(root).ok


@pytest.mark.parametrize("path", ["yolo/data.yaml", "yolo/labels/train/000001.txt", "kitti", "yolo/data.yaml/inside"])
def test_a_users_file_in_the_way_stops_the_compile_and_nothing_changes(tmp_path, path):
    root = write(tmp_path / "out", exports=("coco",))
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text("mine")
    before = contents(root)
    with pytest.raises(PedspecError, match="is in the way"):
        write(root, key="two")
    assert contents(root) == before


def test_a_file_saved_while_the_compile_runs_is_not_overwritten(tmp_path):
    root = write(tmp_path / "out", exports=())

    def frames():
        yield from known.frames()
        (root / LABELS).parent.mkdir(parents=True)
        (root / LABELS).write_text("mine")

    with pytest.raises(PedspecError, match="is in the way"):
        write(root, frames(), "two")
    assert (root / LABELS).read_text() == "mine"
    assert verify(root).ok


@pytest.mark.parametrize("listing", ["manifest.jsonl", "pedspec.lock"])
def test_an_edited_listing_cannot_have_other_files_removed(root, tmp_path, listing):
    paths = ["../000000.txt", "kitti/../../000000.txt", str(tmp_path / "000000.txt"), "000000.txt", "coco/mine.json"]
    for path in paths:
        (root / path).write_text("mine")
    text = (root / listing).read_text()
    listed = json.loads(text.splitlines()[0] if listing == "manifest.jsonl" else text)
    listed["files"] += [{"path": path, "sha256": "0", "size": 4} for path in paths]
    (root / listing).write_text(json.dumps(listed))
    write(root, exports=())
    assert [(root / path).resolve().read_text() for path in paths] == ["mine"] * 5


def test_a_folder_that_became_a_link_is_never_written_or_cleared_through(root, tmp_path):
    outside = (root / "kitti").rename(tmp_path / "outside")
    (root / "kitti").symlink_to(outside)
    before = contents(outside)
    with pytest.raises(PedspecError, match="kitti is in the way"):
        write(root, known.frames(seed=1), "two")
    write(root, exports=("coco",))
    assert contents(outside) == before


def test_a_file_that_became_a_link_is_replaced_and_its_target_kept(root, tmp_path):
    (tmp_path / "mine").write_text("mine")
    (root / LABELS).unlink()
    (root / LABELS).symlink_to(tmp_path / "mine")
    assert verify(write(root)).ok
    assert (tmp_path / "mine").read_text() == "mine"


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.jsonl", "pedspec.lock", "pedspec.partial"])
def test_a_directory_of_other_things_is_refused_untouched(tmp_path, name):
    (tmp_path / name).write_text('{"id": 1}')
    with pytest.raises(PedspecError, match=name):
        write(tmp_path)
    with pytest.raises(PedspecError, match="is a file"):
        write(tmp_path / name)
    assert contents(tmp_path) == {name: b'{"id": 1}'}


def test_a_lock_copied_beside_a_spec_does_not_make_a_dataset(root, tmp_path):
    shutil.copy(root / "pedspec.lock", tmp_path)
    with pytest.raises(PedspecError, match="not a pedspec dataset"):
        write(tmp_path)


def test_a_dataset_of_a_later_format_is_refused(root):
    (root / "pedspec.lock").write_text('{"format_version": 3}')
    with pytest.raises(PedspecError, match="Upgrade"):
        write(root)


def test_a_second_compile_is_refused_and_does_not_disturb_the_first(tmp_path):
    def frames():
        for frame in known.frames():
            yield frame
            with pytest.raises(PedspecError, match="another compile"):
                write(tmp_path / "out")

    assert verify(write(tmp_path / "out", frames())).ok


def test_a_split_name_cannot_lead_out_of_the_dataset(tmp_path):
    with pytest.raises(PedspecError, match="plain names"):
        write(tmp_path / "out", [known.frame(0, "../../up")])
    assert contents(tmp_path) == {}
