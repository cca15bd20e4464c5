import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from pedspec.cli import main
from pedspec_stylegan2.control.cells import LABELS
from pedspec_stylegan2.devices import pick_device
from pedspec_stylegan2.metadata import EMBEDDED
from pedspec_stylegan2.model import Model
from pedspec_stylegan2.network.sampler import Sampler
from pedspec_stylegan2.sample.faces import STEPS, edited, limited_steps, two_men
from pedspec_stylegan2.sample.pedestrians import varied_people
from tests.compiling import hashes

SHEETS = ["faces.png", "beard-fixed-step.png", "beard-distance-aware.png", "pedestrians.png"]


def run(*arguments):
    return CliRunner().invoke(main, ["textures", "sample", *map(str, arguments)])


def test_sample_writes_the_same_sheets_and_pedestrians_in_any_process_and_torch_still_loads_after_it(tmp_path):
    # With Mesa's LLVM loaded first, this import ends the process.
    code = "import sys, pedspec; pedspec.textures.sample(out=sys.argv[1], age='old', beard=True); import torch._dynamo"
    subprocess.run([sys.executable, "-c", code, tmp_path / "api"], check=True)
    result = run("-o", tmp_path / "cli", "--age", "old", "--beard")
    paths = [tmp_path / "cli" / name for name in (*SHEETS, *(f"pedestrian-000{n}.glb" for n in range(1, 6)))]
    assert result.stdout.splitlines() == list(map(str, paths))
    assert hashes(tmp_path / "api") == hashes(tmp_path / "cli")
    glb = paths[-1].read_bytes()
    facts = json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])["nodes"][-1]["extras"]
    assert (facts["age"], facts["sex"], facts["beard"], facts["commercial_use"]) == ("old", "male", True, True)


def test_distance_aware_steps_add_and_remove_a_beard_but_stop_short_of_the_fixed_ones():
    model = Model.load()
    sampler = Sampler(model.generator, pick_device("cpu"))
    for w in two_men(sampler, model.directions, 0):
        steps = limited_steps(model.directions, w, 0.7)
        textures = sampler.textures(edited(model.directions, w, steps[[0, -1]], 0.7))
        assert model.annotator.annotate(textures)[:, LABELS.index("beardless")].tolist() == [True, False]
        assert np.ptp(steps) < np.ptp(STEPS) / 2


@pytest.mark.parametrize("seed", range(5))
def test_the_five_differ_and_only_grown_men_have_beards(seed):
    people = varied_people({}, seed)
    assert len({person.skin_tone for person in people}) >= 4 and len({person.age for person in people}) >= 3
    assert all(person.sex == "male" and person.age_years >= 21 for person in people if person.beard)


def test_a_bare_checkpoint_gives_the_sheet_of_faces_alone(tmp_path):
    assert run(EMBEDDED / "generator.safetensors", "-o", tmp_path).exit_code == 0
    assert [path.name for path in tmp_path.iterdir()] == ["faces.png"]


def test_a_folder_that_holds_anything_is_left_alone(tmp_path):
    (tmp_path / "faces.png").write_text("mine")
    result = run("-o", tmp_path)
    assert result.exit_code == 2 and "already exists" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--age", "very_young", "--beard"), "only grown men have beards"),
        (("--truncation", 0), "must be above 0"),
        (("--renderer", "crayon"), "no camera backend 'crayon'"),
        (("absent.pth",), "absent.pth"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, arguments, message):
    result = run(*arguments, "-o", tmp_path / "out")
    assert result.exit_code in (1, 2) and message in result.stderr
    assert not (tmp_path / "out").exists()
