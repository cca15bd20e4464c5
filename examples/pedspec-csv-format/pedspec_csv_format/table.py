"""The first camera's pictures, and boxes.csv with a row for each pedestrian. An empty picture's row has no box."""

import csv
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

from pedspec.backend.faults import BadFile
from pedspec.backend.pictures import open_picture
from pedspec.backend.reader import Files, LabelList, Reader, Record, checked_box, photograph
from pedspec.backend.writer import FrameFile, IndexFile, Spool
from pedspec.model.frame import Frame
from pedspec.model.labels import Sighting

TABLE = "boxes.csv"


class CsvWriter:
    def __init__(self, name: str, scratch: Path, large_splits: Container[str] = ()) -> None:
        self._rows = Spool(scratch)

    def files(self, frame: Frame) -> Iterator[FrameFile]:
        for camera in frame.rig.cameras[:1]:
            yield f"csv/{_picture(frame, camera.name)}", frame.images[camera.name]

    def excerpt(self, frame: Frame) -> list[bytes]:
        if not frame.rig.cameras:
            return []
        camera = frame.rig.cameras[0].name
        sightings = (person.sightings.get(camera) for person in frame.labels.people)
        boxes = [",".join(map(str, seen.box)) for seen in sightings if seen and not seen.ignore]
        return [f"{_picture(frame, camera)},{box}\n".encode() for box in boxes or [",,,"]]

    def index(self, frame: Frame, excerpt: list[bytes]) -> None:
        self._rows.extend(excerpt)

    def finish(self) -> Iterator[IndexFile]:
        yield f"csv/{TABLE}", chain([b"picture,left,top,right,bottom\n"], self._rows)


def _picture(frame: Frame, camera: str) -> str:
    return f"{frame.split}/{frame.id}{frame.images[camera].suffix}"


class CsvReader(Reader):
    LAYOUT = f"{TABLE} and its pictures"

    @staticmethod
    def holds_labels(folder: Path) -> bool:
        return (folder / TABLE).is_file()

    def records(self) -> Iterator[Record]:
        pictures: dict[str, LabelList] = {}
        for line, row in enumerate(csv.reader(self.text(TABLE).splitlines()[1:]), 2):
            try:
                labels = pictures.setdefault(row[0], LabelList()) if row else LabelList()
                if any(row[1:]) and (role := self.classes.role("pedestrian")) != "drop":
                    labels.add(role, "pedestrian", Sighting(checked_box(*map(float, row[1:]))))
            except (TypeError, ValueError):
                self.faults.add(BadFile(TABLE, "a row is a picture, then a box's left, top, right and bottom", line))
        for path, labels in pictures.items():
            yield Record(path.rpartition(".")[0], labels.labels(), TABLE, path, part=path.rpartition("/")[0])

    @cached_property
    def _pictures(self) -> set[str]:
        return set(self.images.paths)

    def frame(self, record: Record, files: Files) -> Frame:
        if not record.image or record.image not in self._pictures:  # so no row can lead out of the folder
            raise BadFile(TABLE, f"names {record.image}, which is no picture in this folder")
        return photograph(record, *open_picture(files, record.image), record.labels)
