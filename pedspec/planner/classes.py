"""Which classes a mix can teach. A source that lacks one would teach it as background."""

from collections.abc import Sequence

from pedspec.errors import InputError
from pedspec.model.classes import VEHICLE_CLASSES
from pedspec.model.spec import Spec
from pedspec.planner.mix import Draw
from pedspec.spec.roles import is_held_out
from pedspec.words import listing

_ONE_LIST_OF_CLASSES = ("yolo", "kitti", "nuscenes", "bdd100k")  # they cannot say that a frame lacks a class


def common_classes(spec: Spec, draws: Sequence[Draw]) -> tuple[str, ...]:
    """Those that every real training frame is labelled for. It refuses to lose all of a spec's vehicles."""
    common = set(spec.labels.classes)
    for draw in (draw for draw in draws if not is_held_out(draw.split)):
        common.intersection_update(*{record.labels.classes for record in draw.records})
        exports = [name for name in spec.exports if name in _ONE_LIST_OF_CLASSES]
        if spec.labels.vehicles and exports and common.isdisjoint(VEHICLE_CLASSES):
            source = draw.index.source
            raise InputError(
                f"{source.origin}: source {source.name} has no labels for vehicles, so {listing(exports, 'and')} would "
                "teach its vehicles as background. Map its classes to ours with `classes`, or if its frames show no "
                "vehicle, give it `absent: [car, van, bus, truck]`. Or export only coco, or remove `labels.vehicles`."
            )
    return tuple(name for name in spec.labels.classes if name in common)
