import pytest

from pedspec.spec.load import load_resolved

SHARED = "every_scenario: {distance: [7, 19], pedestrians: [1, 1], time: night, street: {lanes: 3}}\n"


def test_it_overrides_presets_and_gives_way_to_an_entry(load):
    entries = "scenarios: [crosswalk, {use: crowd, distance: [4, 9], street: {trees: 0%}}]"
    first, second = load(SHARED + entries).splits[0].scenarios
    assert (first.distance_m, first.pedestrians, first.time["night"]) == ((7, 19), (1, 1), 1)
    assert (second.distance_m, second.pedestrians) == ((4, 9), (1, 1))
    assert (second.street["lanes"], second.street["trees"], second.street["layout"]) == ((3, 3), 0, "pedestrian")


def test_it_outlives_the_scenarios_of_a_spec_that_extends_it(load, write):
    write("pedspec: 1\n" + SHARED, "layer.yaml", whole=True)
    spec = load("extends: layer.yaml\nscenarios: bus_stop", "splits.val={frames: 2, scenarios: [car_park]}")
    assert [split.scenarios[0].distance_m for split in spec.splits] == [(7, 19), (7, 19)]
    assert "every_scenario" not in spec.resolved
    assert load_resolved(spec.resolved) == spec


@pytest.mark.parametrize("place", ["population", "splits.train", "scenarios.0"])
def test_it_gives_way_to_quotas_that_need_the_scenarios_own(load, place):
    quotas = f"{place}.quotas={{distance: {{25-35m: 100%}}, group: {{in_group: 50%}}}}"
    scenario = load(SHARED + "scenarios: [crosswalk]", quotas).splits[0].scenarios[0]
    plain = load("scenarios: [crosswalk]", quotas).splits[0].scenarios[0]
    assert (scenario.distance_m, scenario.pedestrians) == (plain.distance_m, plain.pedestrians)
    assert scenario.time["night"] == 1


@pytest.mark.parametrize("text", ["{distance: far}", "{quotas: {sex: male}}", "[1, 2]"])
def test_a_mistake_in_it_is_reported_once_at_its_line(problems, text):
    [problem] = problems(f"every_scenario: {text}\nscenarios: [crosswalk, crowd]")
    assert problem.where.line == 3
