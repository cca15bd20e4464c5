"""Whether a spec leaves room for its `group` quotas, and the groups of a count's frames.

The verdict comes from trial frames that depend on neither `frames` nor `seed`, so that neither can change it. The
trial gives up far sooner than the real search does, which leaves the real one a wide margin.
"""

from collections.abc import Sequence

import numpy as np

from pedspec.model.arrays import Ints
from pedspec.model.plan import EMPTY_HANDED
from pedspec.model.spec import Quotas, Scenario, Spec, Split
from pedspec.planner.apportionment import Key, apportion
from pedspec.planner.groups import BACKTRACK_FRAMES, SHARED, Grouping, GroupSearch
from pedspec.spec.diagnostics import Diagnostic, SpecError
from pedspec.streams import stream
from pedspec.words import listing

_TRIAL_FRAMES = 1000  # enough to meet long runs of small frames, in a fraction of a second
_TRIAL_FAILURES, _FAILURES = 1000, 100_000  # at one frame
_MOST_REDRAWN = 0.05  # of the trial's head counts; beyond that, `pedestrians` would not be drawn evenly


def counted_together(split: Split) -> dict[str | None, list[int]]:
    """The indices of each count's scenarios. A scenario with its own quotas is a count, and None has the others."""
    names = [scenario.name if scenario.quotas else None for scenario in split.scenarios]
    return {name: [i for i, own in enumerate(names) if own == name] for name in sorted(dict.fromkeys(names), key=bool)}


def asks_for_groups(quotas: Quotas) -> bool:
    return "group" in quotas and quotas["group"]["alone"] < 1


def check_groups(spec: Spec) -> None:
    passed: list[tuple[Quotas, list[Scenario]]] = []  # splits often have the same
    for split in spec.splits:
        for indices in counted_together(split).values() if split.frames else ():
            scenarios = [split.scenarios[index] for index in indices if split.scenarios[index].people_per_frame]
            quotas = split.scenarios[indices[0]].quotas or split.quotas
            if scenarios and asks_for_groups(quotas) and (quotas, scenarios) not in passed:
                if not _has_room(quotas, scenarios):
                    raise SpecError([_no_room(quotas, scenarios[0], split)])
                passed.append((quotas, scenarios))


def find_groups(quotas: Quotas, heads: Ints, ranges: Ints, frames: int, key: Key) -> Grouping:
    """For the first `frames` of these, which are as `GroupSearch` takes them. The rest only show what comes next."""
    needed = slice(frames + BACKTRACK_FRAMES)
    search = GroupSearch(quotas, heads[needed], ranges[needed], key)
    for _ in range(len(heads[needed])):
        search.advance(_FAILURES)
    return search.grouping(frames)


def head_ranges(scenarios: Sequence[Scenario]) -> Ints:
    """(scenarios, 2) the fewest and the most people in a frame that is not empty."""
    return np.maximum(np.array([scenario.pedestrians for scenario in scenarios], np.int8), 1)


def _has_room(quotas: Quotas, scenarios: Sequence[Scenario]) -> bool:
    weights = [scenario.share * (1 - scenario.empty) for scenario in scenarios]
    ranges = head_ranges(scenarios)[apportion([weight / sum(weights) for weight in weights], _TRIAL_FRAMES, ("trial",))]
    heads = stream("trial", "heads").integers(ranges[:, 0], ranges[:, 1], endpoint=True)
    search = GroupSearch(quotas, heads, ranges, ("trial",))
    if not all(search.advance(_TRIAL_FAILURES) for _ in heads):
        return False
    return bool(np.mean(search.grouping(len(heads)).heads != heads) <= _MOST_REDRAWN)


def _no_room(quotas: Quotas, scenario: Scenario, split: Split) -> Diagnostic:
    assert scenario.group_quota_at
    remedies = ["Raise group's `alone`", "raise the fewest `pedestrians` a frame"]
    if quotas["group"]["holding_hands"]:
        remedies.append("raise `age.very_young`, since each pair needs a child and an adult in one frame")
    if shared := [f"`{name}`" for name in (*SHARED, *EMPTY_HANDED) if name in quotas]:
        remedies.append(f"let one value dominate {listing(shared, 'and')}, in which companions must agree")
    message = f"group cannot be kept to its shares: the frames of {split.name} have too little room for such groups"
    return Diagnostic(scenario.group_quota_at, message, f"{'; or '.join(remedies)}.")
