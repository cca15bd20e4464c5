"""A planned frame, once its sensors' data is there."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from pedspec.model.frame import Data, Frame, frame_id
from pedspec.model.series import ClipFrame, Variant
from pedspec.model.spec import SYNTHETIC, Rig

if TYPE_CHECKING:
    from pedspec.model.labels import FrameLabels
    from pedspec.model.plan import FramePlan


def synthetic_frame(
    plan: FramePlan,
    rig: Rig,
    images: Mapping[str, Data],
    scans: Mapping[str, Data],
    labels: FrameLabels,
    dense: Mapping[str, Mapping[str, Data]],
) -> Frame[Data]:
    base, change, clip = plan.base, plan.change, plan.clip
    return Frame(
        number=plan.number,
        split=plan.split,
        source=SYNTHETIC,
        scenario=plan.scenario.name,
        conditions={"time": plan.time, "weather": plan.weather},
        rig=rig,
        images=images,
        scans=scans,
        labels=labels,
        dense=dense,
        variant=Variant(frame_id(base.number), change.attribute, change.value) if base and change else None,
        clip=ClipFrame(frame_id(plan.clip_number), clip.step, round(clip.step / clip.rules.rate_hz, 6))
        if clip
        else None,
    )
