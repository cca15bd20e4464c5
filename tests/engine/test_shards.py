import platform
import subprocess

import pytest

import pedspec
from pedspec.engine.keys.context import context_for
from pedspec.engine.run import executor
from pedspec.engine.run.shards import Shard, require_device_of_shards, settle_device_of_shards
from pedspec.errors import PedspecError
from pedspec.planner.plan import make_plan
from tests.clusters import EXAMPLES, with_commands
from tests.compiling import hashes, new_cache

SERIES = """\
pedspec: 1
splits:
  train: {frames: 203}
  clips: {frames: 95, clips: {length: 10}, variants: {weather: [fog], skin_tone: [dark]}}
  few: {frames: 2, variants: {age: [old]}}
population: {identities: 40}
scenarios: [{use: school_zone, weather: {clear: 50%, fog: 50%}}]
"""
# Runs an array's tasks side by side. It notes other jobs' commands, and leaves them to the test.
SBATCH = """\
for option; do [[ $option == --array=* ]] && range=${option#*=}; command=$option; done
[[ $range ]] || { echo "$command" >"$(dirname "$0")/last"; exit; }
for task in $(seq ${range/-/ }); do SLURM_ARRAY_TASK_ID=$task sh -c "$command" >&2 & started+=($!); done
for task in "${started[@]}"; do wait "$task"; done
echo 17
"""


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    spec = tmp_path_factory.mktemp("series") / "spec.yaml"
    spec.write_text(SERIES)
    return make_plan(pedspec.load_spec(spec))


@pytest.mark.parametrize("count", [1, 2, 7, 400])
def test_shards_are_disjoint_whole_and_even_with_clips_and_copies(plan, count):
    shares = [list(Shard(index, count).frames(plan)) for index in range(count)]
    every = [frame.number for split in plan.splits for frame in split.with_copies()]
    assert sorted(frame.number for share in shares for frame in share) == sorted(every)
    # A split's end falls within one frame and its copies of the even place.
    assert all(abs(len(share) - len(every) / count) < 1 + 3 + 2 for share in shares)
    for share in shares:
        assert {frame.base.number for frame in share if frame.base} <= {frame.number for frame in share}


def test_each_person_is_one_shards_own_and_every_shard_has_all_whom_it_needs(plan):
    everyone = [identity for split in plan.splits for identity in split.everyone]
    owned = []
    for shard in (Shard(index, 5) for index in range(5)):
        own, others = shard.people(everyone, shard.frames(plan))
        assert {person for frame in shard.frames(plan) for person in frame.everyone} <= {*own, *others}
        assert 0.1 < len(own) / len(everyone) < 0.3 and not set(own) & set(others)
        owned += own
    assert len(owned) == len(everyone) and set(owned) == set(everyone)


@pytest.mark.parametrize("first", [0, 1])
def test_array_from_zero_or_from_one_covers_every_shard(first):
    assert {Shard.parse(f" {task} / 04\n") for task in range(first, first + 4)} == {Shard(i, 4) for i in range(4)}


@pytest.mark.parametrize("typed", ["", "3", "/10", "3/", "11/10", "0/0", "-1/4", "1.5/4", "1/2/3", "$TASK/4"])
def test_what_is_no_shard_is_refused(typed):
    with pytest.raises(PedspecError, match="is not a shard"):
        Shard.parse(typed)


def test_slurm_example_leaves_only_the_export_even_to_another_machine(small, tmp_path, monkeypatch):
    monkeypatch.setenv("PEDSPEC_CACHE", str(new_cache(tmp_path / "cache")))
    environment = with_commands(tmp_path / "bin", sbatch=SBATCH) | {"LOKY_MAX_CPU_COUNT": "1"}
    subprocess.run([EXAMPLES / "shards.sh", small.spec, tmp_path / "out", "2"], env=environment, check=True)
    assert not (tmp_path / "out").exists()
    assert (tmp_path / "bin" / "last").read_text() == 'pedspec compile "$SPEC" -o "$OUTPUT"\n'

    monkeypatch.setattr(platform, "node", lambda: "login node")
    monkeypatch.setattr(executor, "worker_pool", None)  # it must start no worker, not even to ask for its device
    last = pedspec.compile(small.spec, tmp_path / "out")
    assert {stage for stage, count in last.stages.items() if count.run} == {"export"}
    assert hashes(tmp_path / "out") == hashes(small.dataset)


def test_first_shard_decides_the_device_for_the_others_and_the_last_compile(plan, tmp_path, monkeypatch):
    monkeypatch.setenv("PEDSPEC_CACHE", str(tmp_path))
    settle_device_of_shards(context_for(plan.spec), "camera", "A100")
    context = context_for(plan.spec)
    assert context.devices == {"camera": "A100"}
    for check_device in (settle_device_of_shards, require_device_of_shards):
        with pytest.raises(PedspecError, match=r"on A100, .* this machine has llvmpipe") as raised:
            check_device(context, "camera", "llvmpipe")
    (tmp_path / str(raised.value).partition("delete ")[2]).unlink()
    require_device_of_shards(context, "camera", "llvmpipe")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "no output directory"),
        ({"shard": "1/2", "locked": True}, "no output directory"),
        ({"shard": "1/2", "executor": "slurm"}, "no executor 'slurm'. Choose from: local, ray"),
        ({"shard": "1/2", "executor": "local", "address": "auto"}, "takes no address"),
    ],
)
def test_options_that_do_not_go_together_are_refused(small, options, said):
    with pytest.raises(PedspecError, match=said):
        pedspec.compile(small.spec, **options)
