import json

import cv2
import numpy as np
import pytest

from pedspec.errors import InputError
from pedspec_stylegan2.folder import TextureFolder, read_batches, read_texture
from pedspec_stylegan2.labels import Label, read_labels

EXPECTED = [Label(23.5, False, False), Label(67, True, True)]
FACES = {"000007": {"Age": 23.5, "Gender": 0, "Beard": 0.1}, "001012": {"Age": 67.0, "Gender": 1, "Beard": 0.6}}


def picture(path, shape=(8, 8, 3)):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), np.full(shape, 90, np.uint8))


@pytest.fixture
def root(tmp_path):
    picture(tmp_path / "uv-maps/000/000007.png")
    picture(tmp_path / "uv-maps/001/001012.png")
    (tmp_path / "uv-maps/000/._000007.png").write_bytes(b"resource fork")
    return tmp_path / "uv-maps"


@pytest.mark.parametrize(
    "text",
    [
        "file,age,sex,beard\n000007.png,23.5,female,0\n001012.png,67,male,1\n",
        "\ufeffFile Name;AGE;Gender;Has beard\r\n001\\001012.PNG;67;M;Yes\r\n\r\n7;23,5; F ;no\r\n",
        "My faces\n\nid\tbeard\tsex\tage\tnote\n7\tFALSE\t0\t23.5\tx\n1012\tTRUE\t1\t67\n99\t?\t?\t?\n",
        'sep=,\npath, age, sex, beard,\n"/data/uv-maps/000/000007.png", 23.5, Female, 0,\n001012, 67, Male, 0.9,\n',
    ],
)
def test_tables_as_people_save_them_read_alike(root, text):
    (root / "labels.csv").write_text(text, encoding="utf-8", newline="")
    assert read_labels(TextureFolder(root)) == EXPECTED


@pytest.mark.parametrize(
    "data",
    [
        FACES,
        {"version": 1, "data": {f"{name}.png": {"attributes": face} for name, face in FACES.items()}},
        {"images": [{"file_name": f"{name}.png", **face} for name, face in FACES.items()]},
    ],
)
def test_meta_info_beside_the_textures_is_found_however_it_nests(root, data):
    (root.parent / "meta-info.json").write_text(json.dumps(data))
    assert read_labels(TextureFolder(root)) == EXPECTED


def test_a_json_file_for_each_face_is_read(root, tmp_path):
    (tmp_path / "attributes").mkdir()
    for name, face in FACES.items():
        (tmp_path / "attributes" / f"{name}.json").write_text(json.dumps(face))
    assert read_labels(TextureFolder(root), tmp_path / "attributes") == EXPECTED


def test_unusual_columns_can_be_named(root):
    (root / "labels.csv").write_text("file,Alter,sex,beard\n7,23.5,f,0\n1012,67,m,1\n")
    assert read_labels(TextureFolder(root), keys={"age": "alter"}) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,age,sex\n7,23,f\n1012,67,m\n", "labels.csv:2: has no beard"),
        ("file,age,sex,beard\n7,23,f,0\n1012,,m,1\n", "labels.csv:3: the age is empty"),
        ("file,age,sex,beard\n7,23,2,0\n1012,67,1,1\n", "labels.csv:2: the sex is '2'"),
        ("file,age,sex,beard\n7,23,5,f,0\n1012,67,m,1\n", "labels.csv:2: has 5 cells"),
        ("file,age,sex,beard\n7,23,f,0\n7,50,f,0\n", "labels.csv:3: 7 already has other labels"),
        ("file,age,sex,beard\n7,23,f,0\n", "labels.csv: has no labels for 001/001012.png"),
        ("7,23,f,0\n", "labels.csv: has no header"),
    ],
)
def test_faulty_labels_name_their_line(root, text, message):
    (root / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_labels(TextureFolder(root))


@pytest.mark.parametrize(
    ("shape", "message"), [((16, 16, 3), "is 16 x 16, but 000007.png is 8 x 8"), ((8, 9), "square")]
)
def test_a_texture_of_another_size_is_named(root, shape, message):
    picture(root / "odd.png", shape)
    with pytest.raises(InputError, match=f"odd.png: .*{message}"):
        TextureFolder(root)


def test_a_cut_off_texture_is_named(root):
    path = root / "000/000007.png"
    path.write_bytes(path.read_bytes()[:45])
    with pytest.raises(InputError, match=r"000007\.png: not a picture, or cut off"):
        read_texture(path)


def test_batches_are_read_only_one_ahead(root):
    asked = []

    def batches():
        while True:
            asked.append(1)
            yield TextureFolder(root).paths

    assert next(read_batches(batches(), 4)).shape == (2, 4, 4, 3)
    assert len(asked) == 2
