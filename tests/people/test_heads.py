from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import pedspec
from benchmarks.heads import faulty_heads, landmark_misses
from pedspec.backend import registry
from pedspec.backend.face_tone import skin_tone
from pedspec.backend.heads import checked_figure
from pedspec.backend.protocols import Face, Reject
from pedspec.engine.keys.context import context_for
from pedspec.engine.tasks.people import make_faces
from pedspec.errors import InputError
from pedspec.people.head_check import head_faults, measure_head
from pedspec.people.head_view import view_head
from pedspec.planner.kinds import KINDS
from pedspec.planner.plan import make_plan
from pedspec.planner.pool import identity
from pedspec.spec.load import load_spec
from pedspec_painted.population import balanced_identity
from tests.compiling import BACKEND_FOLDERS

PEOPLE = [balanced_identity(4, index) for index in range(48)]
OUT_OF_PLACE = "features out of place on the head"


@pytest.fixture(scope="module")
def builder():
    return registry.create_default(registry.find("asset", "anny"), BACKEND_FOLDERS.parent)


@pytest.fixture(scope="module")
def painter():
    return registry.create_default(registry.find("texture", "painted"), Path())


def faults(builder, person, face):
    return head_faults(person, face, view_head(builder.build(person, face)))


@pytest.mark.parametrize("backend", ["painted", "stylegan2"])
def test_clean_heads_of_every_age_sex_and_skin_tone_pass(builder, backend):
    faces = registry.create_default(registry.find("texture", backend), Path()).faces(PEOPLE)
    assert not any(faults(builder, person, face.texture) for person, face in zip(PEOPLE, faces, strict=True))


def test_real_textures_pass(builder, samples):
    for path in sorted((samples / "ffhq_uv").glob("*.png")):
        face = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        # One of them has a beard.
        assert faults(builder, replace(PEOPLE[5], skin_tone=skin_tone(face), beard=True), face) == ()


@pytest.mark.parametrize("person", PEOPLE[::9], ids=lambda person: person.skin_tone)
def test_each_fault_is_caught_and_named_in_every_skin_tone(builder, painter, person):
    reasons = {"shifted": OUT_OF_PLACE, "upside": OUT_OF_PLACE, "neck": "seam at the neck"}
    reasons |= {"next": "wrong skin tone on the head", "beard": "beard changed on the head"}
    for fault, face, figure in faulty_heads(builder, painter, person):
        assert reasons[fault.split()[0]] in head_faults(person, face, view_head(figure)), fault


def test_a_face_without_features_or_with_a_jaw_of_another_colour_fails(builder, painter):
    person = PEOPLE[4]
    face = painter.faces([person])[0].texture
    assert faults(builder, person, np.full_like(face, face[120, 90])) == (OUT_OF_PLACE,)
    face[160:] = face[160:] * 0.6
    assert "seam at the neck" in faults(builder, person, face)


@pytest.mark.parametrize("years", [3, 5, 9, 14, 20, 40, 65, 89])
def test_rendered_landmarks_are_within_2_percent_of_head_height_of_the_mesh_own(builder, years):
    for person in PEOPLE[:2]:
        assert all(miss < 0.02 for miss in landmark_misses(builder, replace(person, age_years=years)).values())


def test_a_failing_face_is_redrawn_the_same_way_each_time_on_the_same_body(builder, painter):
    person = PEOPLE[21]
    face = painter.faces([person])[0].texture
    first, none = checked_figure(person, face, builder, lambda: pytest.fail("a good face needs no painter"))
    figure, rejects = checked_figure(person, face[::-1].copy(), builder, lambda: painter)
    again, _ = checked_figure(person, face[::-1].copy(), builder, lambda: painter)
    assert (none, len(rejects)) == ((), 1)
    assert OUT_OF_PLACE in rejects[0].reasons
    assert figure.to_bytes() == again.to_bytes()
    assert np.array_equal(figure.levels[0].positions, first.levels[0].positions)
    assert not np.array_equal(figure.atlas, first.atlas)


def test_a_backend_whose_faces_never_fit_is_an_error_that_says_why(builder, painter):
    face = painter.faces(PEOPLE[:1])[0].texture[::-1].copy()
    upside_down = SimpleNamespace(faces=lambda people: [Face(face, (Reject(("tint",), b""),))])
    with pytest.raises(InputError, match=f"age very_young, sex female.*{OUT_OF_PLACE}: 16.*tint: 15"):
        checked_figure(PEOPLE[0], face, builder, lambda: upside_down)


def test_the_report_shows_a_head_that_a_compile_rejected_even_after_the_record_is_lost(
    small, warm_cache, painter, tmp_path, monkeypatch
):
    spec = load_spec(small.spec)
    context, person = context_for(spec), make_plan(spec).splits[0].identities[0]
    upside_down = SimpleNamespace(faces=lambda people: [Face(painter.faces(people)[0].texture[::-1].copy())])
    for address in (context.texture(person), context.head_rejects(person)):
        (record,) = warm_cache.rglob(address.key)
        record.unlink()
    with monkeypatch.context() as patch:
        patch.setattr("pedspec.engine.tasks.people.pixel_backend", lambda context, kind: upside_down)
        make_faces(context, [person])
    pedspec.compile(small.spec, tmp_path / "out", jobs=1)
    assert f"<b>{person.id}</b> {OUT_OF_PLACE}" in (tmp_path / "out" / "report.html").read_text()
    assert "Rejected faces" not in (small.dataset / "report.html").read_text()


def test_a_face_is_in_place_under_a_drooping_nose_that_hides_one_nostril(builder):
    person = identity(0, "train-in-people", 0, KINDS.index(("old", "male", "dark", "no")), 0)
    [face] = registry.create_default(registry.find("texture", "stylegan2"), BACKEND_FOLDERS.parent).faces([person])
    assert measure_head(face.texture, view_head(builder.build(person, face.texture))).sideways_px == 0
