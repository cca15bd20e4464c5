import cv2
import numpy as np
import pytest

from pedspec.backend.face_layout import LANDMARKS, skin_color
from pedspec.model.figure import BONE
from pedspec.model.materials import INDEX
from pedspec_anny.atlas import TILES

FEATURES = (
    *("nose_tip", "chin", "mouth", "left_mouth_corner", "right_mouth_corner"),
    *("left_eye_outer", "left_eye_inner", "right_eye_outer", "right_eye_inner"),
)


def texels(figure, uvs):
    rows, columns = (uvs[:, ::-1] * figure.atlas.shape[:2]).astype(int).T
    return figure.atlas[rows, columns].astype(float)


def head_surface(figure):
    """Points all over the outside of the finest head, with their texture coordinates."""
    mesh = figure.levels[0].mesh
    triangles = mesh.triangles[mesh.materials[mesh.triangles[:, 0]] == INDEX["skin"]]
    a, b, c = mesh.positions[triangles.T]
    triangles = triangles[np.cross(b - a, c - a)[:, 0] > 0]
    shares = np.random.default_rng(0).dirichlet((1, 1, 1), 60)
    return (shares @ mesh.positions[triangles]).reshape(-1, 3), (shares @ mesh.uvs[triangles]).reshape(-1, 2)


@pytest.mark.parametrize("years", [3, 6, 10, 15, 25, 55, 89])
@pytest.mark.parametrize("sex", ["female", "male"])
def test_painted_features_land_within_2_percent_of_head_height_of_the_mesh_own(builder, person, years, sex):
    face = np.full((512, 512, 3), (200, 60, 60), np.uint8)
    for name in FEATURES:
        cv2.circle(face, np.rint(np.array(LANDMARKS[name]) * 512 - 0.5).astype(int).tolist(), 5, (0, 255, 0), -1)
    figure = builder.build(person(years, years, sex), face)
    points, uvs = head_surface(figure)
    red, green, _ = texels(figure, uvs).T
    marked = points[green > 2 * red]
    own = np.array([figure.landmarks[name] for name in FEATURES])
    nearest = np.linalg.norm(marked[:, None] - own, axis=2).argmin(axis=1)
    head_height = figure.landmarks["crown"][2] - figure.landmarks["chin_bottom"][2]
    for number, name in enumerate(FEATURES):
        miss = np.linalg.norm(marked[nearest == number].mean(axis=0) - own[number])
        assert miss < 0.02 * head_height, name


def test_landmarks_are_where_the_geometry_puts_them(crowd):
    for figure in crowd:
        level = figure.levels[0]
        skin = level.positions[level.materials == INDEX["skin"]]
        face = skin[skin[:, 2] > figure.landmarks["mouth"][2] + 0.01]
        assert face[:, 0].max() == pytest.approx(figure.landmarks["nose_tip"][0], abs=0.001)
        assert np.linalg.norm(face - figure.landmarks["nose_tip"], axis=1).min() < 1e-5
        assert face[:, 2].max() == pytest.approx(figure.landmarks["crown"][2], abs=0.004)
        eyes = level.positions[(level.materials == INDEX["eye"]) & (level.positions[:, 1] > 0)]
        assert np.linalg.norm(eyes[eyes[:, 0].argmax(), 1:] - figure.landmarks["left_eye"][1:]) < 0.005


def assert_skin_matches(figure, face):
    level = figure.levels[0]
    off_the_head = (level.materials == INDEX["skin"]) & (
        level.influence[[BONE["head"], BONE["neck"]]].sum(axis=0) < 0.1
    )
    assert np.abs(texels(figure, level.mesh.uvs[off_the_head]) - skin_color(face)).max() < 8


@pytest.mark.parametrize(("size", "color"), [(128, (235, 200, 180)), (300, (150, 105, 80)), (1024, (70, 45, 35))])
def test_neck_and_hands_take_the_colour_of_a_face_of_any_size(builder, person, size, color):
    face = np.full((size, size, 3), color, np.uint8)
    assert_skin_matches(builder.build(person(1), face), face)


def test_real_textures_blend_into_the_skin_and_leave_their_painted_hair_behind(builder, person, samples):
    paths = sorted((samples / "ffhq_uv").glob("*.png"))
    assert paths
    for path in paths:
        face = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)
        figures = [builder.build(person(2), image) for image in (face, np.full_like(face, skin_color(face).round()))]
        assert_skin_matches(figures[0], face)
        _, _, rows, columns = TILES["head"]
        real, flat = (figure.atlas[:rows, :columns].astype(int) for figure in figures)
        assert np.abs(real - flat)[:, : columns // 5].max() < 45
        assert np.abs(real - flat)[: rows // 6].max() < 45
