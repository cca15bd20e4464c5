"""See what three shares of children would deliver and cost, without rendering anything."""

from pathlib import Path

import pedspec

SPEC = Path(__file__).parents[1] / "specs" / "school_zone.yaml"

for share in ("10%", "37%", "60%"):
    overrides = ["splits.train.frames=10000", f"population.quotas.age.very_young={share}"]
    forecast = pedspec.plan(SPEC, overrides=overrides)
    row = next(row for row in forecast.plan.quotas if (row.split, row.value) == ("train", "very_young"))
    cost = f"{forecast.seconds / 60:.0f} minutes, {forecast.dataset_bytes / 1e9:.0f} GB"
    print(f"{share}: {row.planned:,} children among {row.total:,} pedestrians; about {cost}")
