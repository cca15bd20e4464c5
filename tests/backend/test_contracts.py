"""Backends with one fault each, which the contract's test for it must find."""

import os
import shutil
from dataclasses import replace
from importlib.metadata import EntryPoint
from types import SimpleNamespace

import numpy as np
import pytest

import pedspec_painted
import pedspec_raster
from pedspec.backend import registry
from pedspec.backend.contract import base, camera
from pedspec.backend.contract.asset import PLAIN_FACE, AssetContract
from pedspec.backend.contract.blocks import write_blocks
from pedspec.backend.contract.detector import DetectorContract
from pedspec.backend.contract.people import PEOPLE, built_in
from pedspec.backend.contract.rays import RaysContract
from pedspec.backend.contract.texture import TextureContract
from pedspec.backend.declaration import Backend
from pedspec.backend.detectors import Detection, Training
from pedspec.backend.protocols import Face
from pedspec.dataset.read import open_dataset
from pedspec.model.figure import BONE
from pedspec.model.materials import INDEX


def contract(kind, backend=None, **attributes):
    return type("Broken", (kind,), {"backend": backend, **attributes})()


def fails(words):
    return pytest.raises(AssertionError, match=words)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"size": {"type": "int", "description": "a"}}, "no JSON Schema"),
        ({"size": {"type": "integer", "minimum": 1, "default": 0, "description": "a"}}, "its own default"),
        ({"size": {"type": "integer"}}, "no description"),
        ({"faces": {"type": "integer", "description": "a"}}, "pedspec's own"),
    ],
)
def test_wrong_options(options, words):
    broken = contract(TextureContract, replace(pedspec_painted.BACKEND, options=options))
    with fails(words):
        broken.test_its_options_are_described_schemas_that_admit_their_defaults()


def test_a_declaration_that_is_not_installed_or_is_heavy(monkeypatch):
    broken = contract(TextureContract, replace(pedspec_painted.BACKEND, name="other"))
    with fails("no entry point"):
        broken.test_it_is_installed_under_its_name()
    monkeypatch.setattr(base, "entry_points", lambda **_: [EntryPoint("other", "pedspec_painted.backend:BACKEND", "")])
    with fails("numpy"):
        broken.test_its_declaration_imports_nothing_heavy()


def altered_faces(change):
    painter = built_in("texture", "painted")
    return SimpleNamespace(
        faces=lambda people: [Face(change(face.texture, place)) for place, face in enumerate(painter.faces(people))]
    )


def test_faces_in_bgr_or_by_their_place_in_the_batch_or_in_another_layout():
    texture = contract(TextureContract)
    with fails("measures"):
        faces = altered_faces(lambda face, _: face[..., ::-1]).faces(PEOPLE)
        texture.test_faces_have_the_skin_tone_that_their_labels_state(faces)
    with fails("seed and attributes alone"):
        running = altered_faces(lambda face, place: face ^ place)
        texture.test_a_face_depends_on_neither_its_batch_nor_the_id(running, running.faces(PEOPLE))
    with fails("out of place"):
        running = altered_faces(lambda face, _: np.roll(face, 16, axis=0))
        texture.test_faces_pass_on_the_rendered_head(running, running.faces(PEOPLE))


def test_faces_that_follow_pythons_hash(tmp_path, monkeypatch):
    (tmp_path / "hashing.py").write_text(
        "import numpy as np\nfrom pedspec.backend.protocols import Face\n"
        "class Faces:\n"
        "    def __init__(self, setup): pass\n"
        "    def faces(self, people): return [Face(np.array(hash(person.sex))) for person in people]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    broken = contract(TextureContract, Backend("hashing", "texture", "1", "hashing:Faces", "MIT"))
    with fails("hash"):
        broken.test_a_fresh_process_with_more_threads_gives_the_same_bytes(
            registry.create(broken.backend, broken.setup_for())
        )


@pytest.fixture(scope="module")
def figure():
    return built_in("asset", "anny").build(PEOPLE[0], PLAIN_FACE)


@pytest.mark.parametrize("fault", ["bare", "hole"])
def test_a_figure_whose_coarsest_level_lacks_one_trouser_leg(figure, fault):
    level = figure.levels[-1]
    thigh = level.influence[BONE["thigh_l"]] > 0.5
    if fault == "bare":
        level = replace(level, materials=np.where(thigh, INDEX["skin"], level.materials))
    else:
        level = replace(level, triangles=level.triangles[~thigh[level.triangles].any(axis=1)])
    with fails("not covered .* level 2"):
        contract(AssetContract).test_everyone_is_dressed([replace(figure, levels=(*figure.levels[:-1], level))] * 10)


def test_a_figure_inside_out_or_mirrored_or_deaf_to_quotas(figure):
    asset = contract(AssetContract)
    with fails("anticlockwise"):
        levels = tuple(replace(level, triangles=level.triangles[:, ::-1]) for level in figure.levels)
        asset.test_levels_are_sound_meshes_on_pedspecs_skeleton([replace(figure, levels=levels)])
    with fails("its left"):
        mirrored = replace(figure, keypoints=figure.keypoints * (1, -1, 1))
        asset.test_a_figure_stands_on_the_origin_and_faces_x_at_its_stated_height([mirrored])
    with fails("asked for"):
        asset.test_a_look_that_a_quota_forces_is_built(SimpleNamespace(build=lambda *_: figure))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda distances, hit: (np.minimum(distances, 1e9), hit), "a miss"),
        (lambda distances, hit: (distances * 1.001, hit), "distances"),
        (lambda distances, hit: (distances, hit + 1), "numbered"),
    ],
)
def test_wrong_rays(change, words):
    def target(*mesh):
        return SimpleNamespace(cast=lambda *rays: change(*built_in("rays", "numba").target(*mesh).cast(*rays)))

    with fails(words):
        contract(RaysContract).test_a_ray_reports_the_nearest_triangle_from_either_side(SimpleNamespace(target=target))


def test_pictures_half_a_pixel_off_or_in_bgr_or_too_bright_or_with_people_in_front():
    raster, tests = built_in("camera", "raster"), contract(camera.CameraContract, pedspec_raster.BACKEND)

    def altered(picture=lambda each: each, view=lambda each: each, world=lambda each: each):
        return SimpleNamespace(
            expose=lambda seen, light, views: list(map(picture, raster.expose(world(seen), light, [*map(view, views)])))
        )

    with fails("pixels off"):
        shifted = altered(view=lambda view: replace(view, center_px=(view.center_px[0] + 0.5, view.center_px[1])))
        tests.test_pixels_lie_where_opencv_projects_them(shifted, camera.POSES[0])
    with fails("other colours"):
        tests.test_textures_are_neither_flipped_nor_mirrored_nor_stale(altered(lambda picture: picture[..., ::-1]))
    with fails("of its light"):
        tests.test_light_is_coded_as_the_camera_model_reads_it(altered(lambda picture: picture + 30))
    with fails("hidden"):
        tests.test_the_nearer_hides_the_farther_in_any_order(altered(world=lambda world: replace(world, street=())))


class Careless:
    """It ignores its seed, never resumes, halves its boxes, and has the fault that its option names."""

    def __init__(self, setup):
        self.fault = setup.options["fault"]

    def train(self, training):
        list(open_dataset(training.dataset).frames(None if self.fault == "peeks" else "train"))
        if self.fault == "writes":
            (training.dataset / "labels.cache").touch()
        for epoch in (1, 2):
            training.on_epoch(epoch, 2, 1.0)
        (training.folder / "weights").write_bytes(os.urandom(8) if self.fault == "random" else b"")
        return training.folder / "weights"

    def predict(self, weights, dataset, split):
        for frame in open_dataset(dataset).frames(split):
            for person in frame.labels.people:
                yield Detection(frame.id, 1, tuple(edge / 2 for edge in person.sightings["front"].box))


@pytest.mark.parametrize(
    ("fault", "test", "words"),
    [
        ("peeks", DetectorContract.test_training_opens_only_the_train_split_and_changes_nothing, "val split"),
        ("writes", DetectorContract.test_training_opens_only_the_train_split_and_changes_nothing, "changed the data"),
        ("random", DetectorContract.test_training_opens_only_the_train_split_and_changes_nothing, "other weights"),
        ("", DetectorContract.test_the_seed_and_the_starting_weights_count, "no spread"),
        ("", DetectorContract.test_an_interrupted_run_goes_on_and_ends_with_the_same_bytes, "reported once"),
        ("", lambda self, running, *_, tmp_path: self.test_it_learns_a_frame_by_heart(running, tmp_path), "overlap"),
    ],
)
def test_careless_detectors(tmp_path, monkeypatch, fault, test, words):
    monkeypatch.setattr(registry, "create", lambda backend, setup: Careless(setup))
    declared = Backend("careless", "detector", "1", "", "MIT", capabilities={"boxes": ("2d",)})
    broken = contract(DetectorContract, declared, options={"fault": fault}, learning={})
    running, dataset = Careless(broken.setup_for()), write_blocks(tmp_path / "blocks", {"train": 1, "val": 1}, ())
    copy = shutil.copytree(dataset, tmp_path / "copy")
    weights = running.train(Training(copy, 3, copy, None, lambda *_: None))
    with fails(words):
        test(broken, running, dataset, weights, tmp_path=tmp_path)
