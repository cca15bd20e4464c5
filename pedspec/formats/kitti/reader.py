"""KITTI's object benchmark, as its downloads unpack: into one folder, or each into its own."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from pedspec.formats.faults import BadFile
from pedspec.formats.frame import Frame
from pedspec.formats.inspection import open_picture
from pedspec.formats.listing import IMAGE_SUFFIXES, entries, stem, walk
from pedspec.formats.reader import Files, LabelList, Reader, Record, checked_box, loose_frame, photograph
from pedspec.sensors.labels import Box2D, Box3D, FrameLabels, Sighting
from pedspec.spec.calibration.file import CalibrationFile
from pedspec.spec.calibration.kitti import RECT_ORIGIN_M, USUAL_SIZE_PX, read_kitti
from pedspec.spec.diagnostics import Source, SpecError
from pedspec.spec.model import Camera, Rig

_SUFFIXES = {"label_2": (".txt",), "calib": (".txt",), "image_2": IMAGE_SUFFIXES, "velodyne": (".bin",)}
_MATRICES = ("P0", "P1", "P2", "P3", "R0_rect", "Tr_velo_to_cam", "Tr_imu_to_velo")


def _folder(root: Path, kind: str) -> str | None:
    places = (f"training/{kind}", f"data_object_{kind}/training/{kind}", f"object/training/{kind}", kind)
    return next((place for place in places if (root / place).is_dir()), None)


class KittiReader(Reader):
    CLASSES = ("Car", "Van", "Truck", "Pedestrian", "Person_sitting", "Cyclist", "Tram", "Misc", "DontCare")
    FOLDERS = "training|testing|object|data_object_.*|ImageSets|label_2|image_2|calib|velodyne"
    LAYOUT = "training/label_2"
    INNER = "training|object|data_object_.*"
    VIDEO_FRAMES = "the mapping/ folder of KITTI's devkit"

    @staticmethod
    def holds_labels(folder: Path) -> bool:
        return _folder(folder, "label_2") is not None

    def records(self) -> Iterator[Record]:
        folders = {kind: _folder(self.root, kind) for kind in _SUFFIXES}
        files = {
            kind: {stem(path): path for path in walk(self.root, *_SUFFIXES[kind], under=folder)} if folder else {}
            for kind, folder in folders.items()
        }

        def path(kind: str, name: str, suffix: str) -> str | None:
            """Where it is or should be; None if no frame has one."""
            return files[kind].get(name, f"{folders[kind]}/{name}{suffix}") if files[kind] else None

        names = sorted({*files["label_2"], *files["image_2"], *files["velodyne"]})
        parts, drives = self._parts(set(names)), self._drives()
        for name in self.thinned(names, lambda name: parts.get(name, "")):
            label_file = files["label_2"].get(name, f"{folders['label_2']}/{name}.txt")
            try:
                labels = self._labels(label_file)
            except BadFile as fault:
                self.faults.add(fault)
                continue
            image, scan = path("image_2", name, ".png"), path("velodyne", name, ".bin")
            calib = path("calib", name, ".txt") or (scan and f"training/calib/{name}.txt")
            yield Record(name, labels, label_file, image, scan, parts.get(name, ""), drives.get(name, ""), {}, calib)

    def frame(self, record: Record, files: Files) -> Frame | None:
        from pedspec.formats.kitti.scans import open_scan  # loading numpy takes a third as long as reading every label

        picture = scan = rig = text = None
        # Each file is tried, whatever became of the others, so that all that are bad are named.
        with self.faults.caught():
            picture = open_picture(files, record.image) if record.image else None
        with self.faults.caught():
            if record.detail:
                files.open(record.detail)
                text = self.text(record.detail)
                rig = _rig(record.detail, text, picture[1] if picture else USUAL_SIZE_PX)
        with self.faults.caught():
            scan = open_scan(files, record.scan, _is_kittis_own(text)) if record.scan else None
        if rig is None or text is None:
            return photograph(record, *picture, record.labels) if picture else None
        frame = loose_frame(record, rig, picture[0] if picture else None, scan, record.labels)
        return replace(frame, kitti_calibration=_tidied(text))

    def outline(self, record: Record) -> tuple[Rig, bool, FrameLabels]:
        if not record.detail:
            return super().outline(record)
        size_px = self.picture_size(record) or USUAL_SIZE_PX
        return _rig(record.detail, self.text(record.detail), size_px), True, record.labels

    def _labels(self, path: str) -> FrameLabels:
        labels = LabelList()
        for line, text in enumerate(self.text(path).splitlines(), 1):
            if not (fields := text.split()):
                continue
            if len(fields) not in (15, 16):
                raise BadFile(path, f"has {len(fields)} fields, where KITTI has 15, or 16 with a score", line)
            if fields[0] == "DontCare" and set(fields[4:8]) == {"0.00"}:
                continue  # what our own export writes for a frame with nobody
            role = self.classes.role(fields[0])
            try:
                if role == "ignore" and fields[0] == "DontCare":  # all but its box is placeholders
                    labels.ignore(fields[0], _box(*map(float, fields[4:8])))
                elif role != "drop":
                    labels.add(role, fields[0], *parse_object(list(map(float, fields[1:15]))))
            except ValueError as error:
                raise BadFile(path, str(error), line) from None
        return labels.labels()

    def _parts(self, names: set[str]) -> dict[str, str]:
        parts: dict[str, str] = {}
        folder = "ImageSets" if (self.root / "ImageSets").is_dir() else "object/ImageSets"
        lists = {stem(path): path for path in walk(self.root, ".txt", under=folder) if "." not in stem(path)}
        for part in sorted(lists, key=lambda part: (part != "train", part != "val", part == "trainval", part)):
            with self.faults.caught():
                listed = {word.zfill(6) if word not in names else word for word in self.guide(lists[part]).split()}
                if not (both := listed & parts.keys()):
                    parts |= dict.fromkeys(listed, part)
                    # KITTI's own test list numbers the unlabelled frames of testing/.
                    if (absent := len(listed - names)) and part != "test":
                        self.notes.append(f"{absent:,} frames of {lists[part]} have no files here")
                elif part == "val":
                    raise BadFile(lists[part], f"has {len(both):,} frames that train has too, such as {min(both)}")
        return parts

    def _drives(self) -> dict[str, str]:
        """Frame n comes from the line of `train_mapping.txt` that the nth number in `train_rand.txt` gives."""
        devkits = (entry.name for entry in entries(self.root) if entry.name.startswith("devkit"))
        for folder in ("mapping", "object/mapping", *(f"{devkit}/mapping" for devkit in devkits)):
            if (self.root / folder).is_dir():
                with self.faults.caught():
                    rows = [line.split() for line in self.guide(f"{folder}/train_mapping.txt").splitlines()]
                    drives = {str(line): row[1] for line, row in enumerate(filter(None, rows), 1) if len(row) == 3}
                    order = self.guide(f"{folder}/train_rand.txt").replace(",", " ").split()
                    if len(order) != len(drives) or not drives.keys() >= set(order):
                        raise BadFile(f"{folder}/train_rand.txt", "does not number the lines of train_mapping.txt")
                    return {f"{frame:06d}": drives[line] for frame, line in enumerate(order)}
        self.notes.append("there is no mapping/ from KITTI's devkit, so frames of one drive cannot be told apart")
        return {}


def labelling_camera(frame: Frame) -> Camera | None:
    """The camera outside whose view nobody is labelled. KITTI's frames have one also where its picture is left out."""
    if not frame.rig.cameras and frame.kitti_calibration and _is_kittis_own(frame.kitti_calibration):
        return _parsed(frame.kitti_calibration, USUAL_SIZE_PX).cameras[0]
    return next(iter(frame.rig.cameras), None)


def _is_kittis_own(calibration: str | None) -> bool:
    """Other data in KITTI's layout has nothing to rectify. It may have another LiDAR, and labels all the way round."""
    return bool(calibration and re.search(r"R0_rect:?\s+(9\.9|0\.99)", calibration))


def _box(left: float, top: float, right: float, bottom: float) -> Box2D:
    """KITTI counts from the first pixel's centre."""
    return checked_box(left + 0.5, top + 0.5, right + 0.5, bottom + 0.5)


def parse_object(values: list[float]) -> tuple[Sighting, Box3D | None]:
    truncated, occluded, alpha, left, top, right, bottom, height, width, length, x, y, z, rotation_y = values
    if not math.isfinite(sum(values)):
        raise ValueError("a value is not a finite number")
    seen = Sighting(
        _box(left, top, right, bottom),
        truncation=truncated if truncated >= 0 else None,
        occlusion=int(occluded) if occluded >= 0 else None,
        alpha_rad=alpha if alpha != -10 else None,
    )
    if min(height, width, length) <= 0 or x == -1000:
        return seen, None
    center_m = (z, -x, RECT_ORIGIN_M[2] - y + height / 2)
    return seen, Box3D(center_m, (length, width, height), math.remainder(-rotation_y - math.pi / 2, math.tau))


def _rig(path: str, text: str, size_px: tuple[int, int]) -> Rig:
    try:
        return _parsed(text, size_px)
    except SpecError as error:
        raise BadFile(path, error.diagnostics[0].message, error.diagnostics[0].where.line) from None


@lru_cache(maxsize=256)  # the frames of one day share theirs
def _parsed(text: str, size_px: tuple[int, int]) -> Rig:
    return read_kitti(CalibrationFile(Source("calib", text.splitlines())), size_px)


def _tidied(text: str) -> str:
    """The same values, laid out as KITTI lays them out, since toolkits go by line number and split on one space."""
    rows = [words for line in text.splitlines() if (words := line.replace(":", " ").split())]
    rows.sort(key=lambda words: _MATRICES.index(words[0]) if words[0] in _MATRICES else len(_MATRICES))
    ending = "" if text.splitlines()[-1].strip() else "\n"
    return "".join(f"{key}: {' '.join(values)}\n" for key, *values in rows) + ending
