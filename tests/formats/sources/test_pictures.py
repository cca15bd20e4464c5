"""Labels land on their own picture, and fit it whichever decoder reads it."""

import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps, TiffImagePlugin

from pedspec.formats.images import ImageName, Images
from tests.stand_ins import picture, put

UPRIGHT = np.full((48, 64, 3), 60, np.uint8)
UPRIGHT[8:40, 8:24] = (200, 120, 40)
GREY = UPRIGHT[..., 0]
# How a camera stores the upright picture under each tag, from the Exif standard.
STORED = {
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels, 1),
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


def saved(pixels, kind, orientation=None, mode=None, **options):
    file, tags = io.BytesIO(), Image.Exif()
    if orientation:
        tags[0x0112], options["exif"], pixels = orientation, tags, STORED[orientation](pixels)
    picture = Image.fromarray(np.ascontiguousarray(pixels))
    (picture.convert(mode) if mode else picture).save(file, kind, **options)
    return file.getvalue()


def with_late_tag(png, orientation):
    """With its tag behind its pixels, where ImageMagick puts it."""
    tags = Image.Exif()
    tags[0x0112] = orientation
    chunk = b"eXIf" + tags.tobytes()[6:]
    return png[:-12] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[-12:]


def deep_colour_tiff(orientation):
    """Which neither Pillow nor OpenCV writes with a tag."""
    pixels, tags = STORED[orientation](UPRIGHT).astype("<u2") * 257, TiffImagePlugin.ImageFileDirectory_v2()
    height, width, _ = pixels.shape
    tags.update({256: width, 257: height, 258: (16, 16, 16), 259: 1, 262: 2, 273: 0, 274: orientation, 277: 3})
    tags.update({278: height, 279: pixels.nbytes})
    return b"II*\0\x08\0\0\0" + tags.tobytes(8) + pixels.tobytes()


def decoded_every_way(data):
    raw = np.frombuffer(data, np.uint8)
    yield cv2.imdecode(raw, cv2.IMREAD_COLOR)[..., ::-1]
    yield cv2.imdecode(raw, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION | cv2.IMREAD_ANYDEPTH)[..., ::-1]
    yield np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))
    yield np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB"))


def test_every_kind_of_picture_comes_out_upright_and_in_8_bits_for_every_decoder(specs, tmp_path):
    deep = UPRIGHT.astype(np.uint16)
    colour = {f"{tag}.{kind}": saved(UPRIGHT, kind, tag) for tag in STORED for kind in ("jpeg", "png", "tiff", "webp")}
    colour |= {
        "lzw.tif": saved(UPRIGHT, "tiff", 6, compression="tiff_lzw"),
        "late.png": with_late_tag(saved(STORED[6](UPRIGHT), "png"), 6),
        "cmyk.jpg": saved(UPRIGHT, "jpeg", mode="CMYK"),
        "alpha.png": saved(UPRIGHT, "png", 8, "RGBA"),
        "palette.gif": saved(UPRIGHT, "gif"),
        "named wrongly.jpg": saved(UPRIGHT, "bmp"),
        "16 bits.png": cv2.imencode(".png", deep[..., ::-1] * 257)[1].tobytes(),
        "12 bits.tif": cv2.imencode(".tif", deep[..., ::-1] * 16)[1].tobytes(),
        "16 bits turned.png": with_late_tag(cv2.imencode(".png", STORED[8](deep)[..., ::-1] * 257)[1].tobytes(), 8),
    }
    colour |= {f"16 bits {tag}.tif": deep_colour_tiff(tag) for tag in STORED}
    if ".avif" in Image.registered_extensions():
        colour["turned.avif"] = saved(UPRIGHT, "avif", 6)
    grey = {
        f"grey {bits} {tag}.{kind}": saved(deep[..., 0] * step, kind, tag)
        for bits, step in ((16, 257), (12, 16), (10, 4))
        for kind in ("png", "tiff")
        for tag in (None, 6)
    }
    grey["grey float.tif"] = saved(GREY.astype(np.float32) / 255, "tiff")
    put(tmp_path / "data/classes.txt", "person\n")
    for name, data in (colour | grey).items():
        put(tmp_path / f"data/images/{name}.{name.rpartition('.')[2]}", data)
        put(tmp_path / f"data/labels/{name}.txt", f"0 0.25 0.5 0.25 {2 / 3}\n")
    frames = specs.frames("yolo", tmp_path / "data")
    assert len(frames) == len(colour | grey)
    for frame in frames:
        wanted, tolerance = (np.dstack([GREY] * 3), 1) if "grey" in frame.name else (UPRIGHT, 4)
        assert frame.labels.people[0].sightings["front"].box == pytest.approx((8, 8, 24, 40)), frame.name
        for pixels in decoded_every_way(frame.images["front"].read()):
            assert pixels.shape == wanted.shape, frame.name
            assert np.abs(pixels - wanted.astype(int)).mean() <= tolerance, frame.name


@pytest.mark.parametrize("kind", ["jpeg", "tiff"])
@pytest.mark.parametrize("tag", [5, 6, 7, 8])
def test_where_a_size_contradicts_the_tag_the_boxes_decide_or_it_is_refused(specs, tmp_path, kind, tag):
    def labelled(bbox):
        image = {"id": 1, "file_name": f"a.{kind}", "width": 48, "height": 64}
        annotation, category = {"image_id": 1, "category_id": 1, "bbox": bbox}, {"id": 1, "name": "person"}
        put(tmp_path / "data/a.json", {"images": [image], "annotations": [annotation], "categories": [category]})
        return "coco", tmp_path / "data"

    put(tmp_path / f"data/a.{kind}", saved(UPRIGHT, kind, tag))
    assert "has an orientation tag" in specs.refusal(*labelled([8, 8, 16, 32]))
    for bbox, wanted in (([50, 8, 10, 32], UPRIGHT), ([8, 30, 10, 32], STORED[tag](UPRIGHT))):
        (frame,) = specs.frames(*labelled(bbox))
        for pixels in decoded_every_way(frame.images["front"].read()):
            assert np.abs(pixels - wanted.astype(int)).mean() < 4


def test_bdd100ks_frames_of_one_name_in_two_videos_keep_their_own_pictures(specs, tmp_path):
    videos = ("left", "right")
    for seed, video in enumerate(videos):
        put(tmp_path / f"data/images/{video}/1.png", picture(seed))
    put(tmp_path / "data/labels/all.json", [{"name": "1.png", "videoName": video} for video in videos])
    found = {frame.drive: frame.images["front"].read() for frame in specs.frames("bdd100k", tmp_path / "data")}
    assert found == {"left": picture(0), "right": picture(1)}
    (tmp_path / "data/images/right/1.png").unlink()
    assert "is missing" in specs.refusal("bdd100k", tmp_path / "data")


@pytest.mark.parametrize(
    ("present", "names"),
    [
        ("i/left/1.jpg i/right/0.jpg", {"right/1.jpg": None}),
        ("i/left/0.jpg i/left/1.jpg", {"left/0.jpg": "i/left/0.jpg", "right/1.jpg": None}),
        ("i/seqA/1.jpg", {"seqB/1.jpg": None}),
        ("MOT17-02/img1/1.jpg", {"MOT17-04/img1/1.jpg": None}),
        ("i/1.jpg", {"left/1.jpg": None, "right/1.jpg": None}),
        ("i/1.jpg", {"1.jpg": "i/1.jpg", "1.png": None}),
        ("train2017/1.jpg", {"1.jpg train": "train2017/1.jpg", "1.jpg val": None}),
        ("train/0.jpg val/0.jpg val/1.jpg", {"1.jpg train": None}),
        ("ds0/i/1.jpg ds1/i/0.jpg", {"1.jpg ds0": "ds0/i/1.jpg", "1.jpg ds1": None}),
        # These have moved, been converted or been split anew, and are still the only picture that they can be.
        ("i/a.jpg i/b.JPG", {"C:\\old\\a.png": "i/a.jpg", "/upload/3/B.jpg": "i/b.JPG"}),
        ("train/a.jpg val/b.jpg", {"a.jpg val": "train/a.jpg"}),
        ("i/a.jpg", {"a.jpg train": "i/a.jpg", "i/a.jpg val": "i/a.jpg"}),
        ("a/i/1.jpg b/i/1.jpg c/i/1.jpg d/i/1.jpg", {"c/i/1.jpg": "c/i/1.jpg", "i/1.jpg b": "b/i/1.jpg"}),
    ],
)
def test_a_name_finds_its_own_picture_and_never_another_folders(tmp_path, present, names):
    for path in present.split():
        put(tmp_path / path, b"")
    found = Images(tmp_path).find([ImageName(name, tuple(hints)) for name, *hints in map(str.split, names)])
    assert found == [[path] if path else [] for path in names.values()]
