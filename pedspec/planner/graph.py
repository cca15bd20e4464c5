"""The task graph. A node stands for a range of tasks, so its size does not depend on the number of frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pedspec.model.spec import Spec
from pedspec.planner.mix import Draw
from pedspec.planner.plan import Plan, SplitPlan
from pedspec.planner.pool import shared_face

Stage = Literal["texture", "asset", "scene", "camera", "lidar", "labels", "dense", "export"]
STAGES: tuple[Stage, ...] = ("texture", "asset", "scene", "camera", "lidar", "labels", "dense", "export")
FRAME_STAGES = ("scene", "camera", "lidar", "labels", "dense")


@dataclass(frozen=True)
class Node:
    """One stage's tasks in one split, for one sensor where the stage has sensors.

    A task needs the task of the same identity or frame in each node of `needs`; a scene needs the assets of its people.
    """

    stage: Stage
    split: str
    sensor: str | None
    unit: Literal["identity", "frame"]
    tasks: range  # indices into the split's identities or frames
    needs: tuple[str, ...]  # ids

    @property
    def id(self) -> str:
        return "/".join(filter(None, (self.split, self.stage, self.sensor)))


@dataclass(frozen=True)
class Graph:
    nodes: tuple[Node, ...]  # each after those that it needs

    @property
    def stages(self) -> tuple[Stage, ...]:
        """Those to report: `dense` only where depth or semantic images are exported."""
        return tuple(stage for stage in STAGES if stage != "dense" or self.tasks(stage))

    def tasks(self, stage: Stage) -> int:
        return sum(len(node.tasks) for node in self.nodes if node.stage == stage)

    def dot(self) -> str:
        """Graphviz source. Names of splits and sensors hold nothing that would need escaping."""
        lines = ["digraph pedspec {", "  rankdir=LR;", "  node [shape=box, style=rounded];"]
        for split in dict.fromkeys(node.split for node in self.nodes):
            lines += [f'  subgraph "cluster_{split}" {{', f'    label="{split}";']
            for node in (node for node in self.nodes if node.split == split):
                title = f"{node.stage} {node.sensor}" if node.sensor else node.stage
                lines.append(f'    "{node.id}" [label="{title}\\n{len(node.tasks):,}, one per {node.unit}"];')
                lines += [f'    "{need}" -> "{node.id}";' for need in node.needs]
            lines.append("  }")
        return "\n".join([*lines, "}", ""])


def task_graph(plan: Plan, draws: Sequence[Draw] = ()) -> Graph:
    """A real frame's only task is its export."""
    real = {split.name: sum(len(draw.records) for draw in draws if draw.split == split.name) for split in plan.splits}
    return Graph(tuple(node for split in plan.splits for node in _nodes(split, plan.spec, real[split.name])))


def _nodes(split: SplitPlan, spec: Spec, real: int) -> Iterator[Node]:
    faces = {shared_face(each, spec.faces, spec.seed) if spec.faces else each for each in split.faces}

    def node(stage: Stage, *needs: Node, sensor: str | None = None) -> Node:
        ids = tuple(need.id for need in needs)
        if stage in ("texture", "asset"):
            people = faces if stage == "texture" else split.everyone  # one face serves all of a person's looks
            return Node(stage, split.name, sensor, "identity", range(len(people)), ids)
        frames = split.frames + split.copies + real * (stage == "export")
        return Node(stage, split.name, sensor, "frame", range(frames), ids)

    texture = node("texture")
    asset = node("asset", texture)
    scene = node("scene", asset)
    cameras = [node("camera", scene, sensor=camera.name) for camera in spec.rig.cameras]
    lidars = [node("lidar", scene, sensor=lidar.name) for lidar in spec.rig.lidars]
    labels = node("labels", scene, *lidars)  # they count the points on each person, and read no picture
    dense = [node("dense", scene, sensor=camera.name) for camera in spec.dense_cameras]
    export = node("export", labels, *cameras, *lidars, *dense)
    yield from (texture, asset, scene, *cameras, *lidars, labels, *dense, export)
