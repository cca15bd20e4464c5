from dataclasses import replace

import numpy as np
import pytest

from pedspec.backend.makehuman import read_wearable
from pedspec.errors import InputError
from pedspec.model.figure import BONE
from pedspec.model.surface import texels_at
from pedspec.people.altering import keeping, made_of
from pedspec.world.assets.body import read_body
from pedspec.world.assets.models import read_model
from pedspec_anny.kit.source import read_base_mesh
from pedspec_stylegan2.sample.gltf import figure_glb
from tests.importing import as_another_tool_would, asset, edit, opened, png, read

MILD = (("clothing", "mild"),)
PLAINLY = {"clothing": "summer", "headwear": "none", "bag": "none", "high_visibility": "no"}


@pytest.fixture
def body(dressed, tmp_path):
    (tmp_path / "body.glb").write_bytes(figure_glb(dressed(seed=3, **PLAINLY), "body", {}))
    return asset("body", tmp_path / "body.glb", sex="female", look=MILD)


@pytest.fixture
def patch(tmp_path):
    """One triangle on the base mesh's tights."""
    (tmp_path / "patch.obj").write_text("v 0 0 0\nv 0 0 0\nv 0 0 0\nf 1 2 3\n")
    (tmp_path / "patch.mhmat").write_text("diffuseColor 1 1 1\ndiffuseTexture patch.png\n")
    (tmp_path / "patch.png").write_bytes(png([[(20, 40, 200)]]))
    (tmp_path / "patch.mhclo").write_text("obj_file patch.obj\nmaterial patch.mhmat\nverts 0\n15400\n15401\n15402\n")
    return asset("clothes", tmp_path / "patch.mhclo", look=MILD)


def worn(samples, kind, name):
    path = next(samples.glob(f"assets/makehuman/*/{name}/*.mhclo"))
    return asset(kind, path, name, look=MILD if kind == "clothes" else ())


def cloth_triangles(level):
    return len(keeping(level, made_of(level, "cloth", "leather")).triangles)


def test_hair_fits_the_base_mesh_where_its_own_file_has_it(samples):
    hair = worn(samples, "hair", "short04")
    lines = (samples / "assets/makehuman/hair/short04/short04.obj").read_text().splitlines()
    saved = np.array([line.split()[1:] for line in lines if line.startswith("v ")], float)
    fitted = read_wearable(hair).fit(read_base_mesh().positions[:, [1, 2, 0]] * 10)
    assert np.linalg.norm(fitted[:, None] - saved, axis=2).min(axis=1).mean() < 0.01


def test_every_sample_wearable_is_read(samples):
    paths = sorted(samples.glob("assets/makehuman/*/*/*.mhclo"))
    assert paths and all(len(read_wearable(asset(path.parts[-3], path)).triangles) for path in paths)


@pytest.mark.parametrize("years", [10, 35])
def test_an_outfit_follows_each_body_and_coarsens_with_distance(samples, dressed, years):
    assets = opened(worn(samples, "clothes", "male_casualsuit02"), worn(samples, "hair", "short04"))
    figure = dressed(years=years, assets=assets)
    fine, middling, coarse = (len(level.triangles) for level in figure.levels)
    assert fine > 2 * middling > 4 * coarse
    level = figure.levels[0]
    added = level.mesh.uvs[:, 0] * figure.atlas.shape[1] > figure.atlas.shape[1] - 512 - 256
    hair, clothes = (level.positions[added & made_of(level, material)] for material in ("hair", "cloth"))
    assert hair[:, 2].max() == pytest.approx(figure.landmarks["crown"][2] + 0.01, abs=0.02)
    wrist = figure.skeleton.joints[BONE["hand_r"]]
    assert np.linalg.norm(clothes - wrist, axis=1).min() < 0.05


@pytest.mark.parametrize("years", [3, 8, 14, 20, 40])
def test_the_scantiest_clothes_leave_a_whole_outfit_on(dressed, patch, years):
    assets = opened(patch)
    figure = dressed(years=years, assets=assets)
    assert figure.look["clothing"] == "mild"
    for level in figure.levels:
        covered = [BONE[bone] for bone in BONE if bone.startswith(("pelvis", "spine", "thigh"))]
        assert level.influence[covered][:, made_of(level, "skin")].sum(axis=0).max() <= 0.5
        cloth = level.positions[made_of(level, "cloth"), 2]
        assert cloth.min() < 0.1 * figure.height_m and cloth.max() > 0.74 * figure.height_m
        assert cloth_triangles(level) > 200


def test_no_skirt_or_coat_sticks_out_from_under_imported_clothes(dressed, patch):
    assets = opened(patch)
    hems = [BONE["hem_front"], BONE["hem_back"]]
    for seed in range(12):
        figure = dressed(seed, assets=assets)
        level = figure.levels[2]
        assert not level.influence[hems][:, level.positions[:, 2] < 0.4 * figure.height_m].any()


def test_no_asset_goes_against_a_quota(dressed, patch):
    plain = dressed(high_visibility="yes")
    assets = opened(patch)
    assert dressed(high_visibility="yes", assets=assets).to_bytes() == plain.to_bytes()


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("patch.png", png([[(200, 150, 125)]]), "colour of skin"),
        ("patch.mhclo", b"obj_file patch.obj\nverts 0\n15200\n15201\n15202\n", "anatomy"),
        ("patch.mhclo", b"obj_file patch.obj\nverts 0\n1\n2\n", "ties 2 vertices .* has 3"),
        ("patch.mhmat", b"diffuseTexture gone.png", "(?s)gone.png is missing.*`plain: true`"),
        ("patch.mhmat", b"diffuseTexture https://assets.invalid/a.png", "fetches nothing"),
    ],
)
def test_unfit_clothes_are_refused(patch, tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read(read_wearable, patch)


def test_a_base_body_takes_the_identity_s_height_face_and_skin(dressed, body):
    dark = (90, 60, 45)
    own = dressed(seed=5, skin=dark)
    assets = opened(body)
    figure = dressed(seed=5, skin=dark, assets=assets)
    level = figure.levels[0]
    assert figure.atlas.shape[1] > own.atlas.shape[1] and figure.look["clothing"] == "mild"
    assert figure.landmarks["crown"][2] == pytest.approx(own.landmarks["crown"][2])
    assert level.positions[:, 2].min() == pytest.approx(0, abs=0.02)
    for bone in ("hand_l", "neck"):
        colors = texels_at(figure.atlas, level.mesh.uvs[level.influence[BONE[bone]] > 0.6])
        assert np.median(colors, axis=0) == pytest.approx(dark, abs=8)


def test_other_names_units_axes_and_rest_pose_give_the_same_skeleton(dressed, body):
    assets = opened(body)
    joints = dressed(assets=assets).skeleton.joints
    assets = opened(replace(body, path=str(edit(body.path, as_another_tool_would))))
    assert dressed(assets=assets).skeleton.joints == pytest.approx(joints, abs=0.005)


@pytest.mark.parametrize("years", [4, 12, 17, 20.9])
def test_nobody_under_21_has_an_imported_body(dressed, body, years):
    plain = dressed(years=years)
    assets = opened(body)
    assert dressed(years=years, assets=assets).to_bytes() == plain.to_bytes()


def test_a_person_cannot_be_a_prop(body):
    with pytest.raises(InputError, match="`kind: body`"):
        read_model(replace(body, kind="prop"))


def test_a_body_that_may_not_be_dressed_is_refused(dressed, body, tmp_path):
    figure = dressed(seed=3, **PLAINLY)
    level = figure.levels[0]
    x, _, z = level.positions.T
    open_at_the_back = keeping(level, (x > 0) | (np.abs(z - figure.skeleton.joints[0, 2]) > 0.2))
    one_color = replace(figure, atlas=np.full_like(figure.atlas, 128))
    for unfit in (one_color, replace(figure, levels=(open_at_the_back,))):
        (tmp_path / "body.glb").write_bytes(figure_glb(unfit, "body", {}))
        with pytest.raises(InputError, match="may not be dressed"):
            read_body(body)
