"""What a stage's workers ask of Ray, which then places them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from pedspec.backend.executor import WorkerResources

_GPU_STEPS = 10_000  # Ray counts resources in such parts


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    cpus: int
    gpus: int
    gpu_model: str | None

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> Self:
        """From an entry of `ray.nodes()`."""
        cpus, gpus = (int(entry["Resources"].get(name, 0)) for name in ("CPU", "GPU"))
        model = entry["Labels"].get("ray.io/accelerator-type", "GPU") if gpus else None
        return cls(
            entry["NodeID"], f"{entry['NodeManagerHostname']} ({entry['NodeManagerAddress']})", cpus, gpus, model
        )


@dataclass(frozen=True)
class Request:
    needs: WorkerResources
    gpu_model: str | None = None  # one model draws all of a stage's pixels
    workers_a_gpu: int = 0

    @classmethod
    def among(cls, nodes: Iterable[Node], needs: WorkerResources, jobs: int | None) -> Self:
        """For the model of GPU with the most cores beside it, if the stage takes a GPU and there is one."""
        with_gpus = [node for node in nodes if needs.gpu and node.gpus and node.cpus >= needs.cpus]
        if not with_gpus:
            return cls(needs)
        cores = Counter[str]()
        for node in with_gpus:
            cores[str(node.gpu_model)] += node.cpus
        model = max(sorted(cores), key=cores.__getitem__)
        chosen = [node for node in with_gpus if node.gpu_model == model]
        # Ray fills one GPU before the next, so all are used only if few enough workers fill one.
        each = min(node.cpus // needs.cpus // node.gpus for node in chosen)
        if jobs:
            each = min(each, math.ceil(jobs / sum(node.gpus for node in chosen)))
        return cls(needs, model, max(each, 1))

    def workers_on(self, node: Node) -> int:
        if self.needs.gpu and node.gpu_model != self.gpu_model:
            return 0
        by_cores = node.cpus // self.needs.cpus
        return min(by_cores, node.gpus * self.workers_a_gpu) if self.gpu_model else by_cores

    def options(self) -> dict[str, float]:
        share = _GPU_STEPS // self.workers_a_gpu / _GPU_STEPS if self.gpu_model else 0
        return {"num_cpus": self.needs.cpus, "num_gpus": share}


def only_on(nodes: Iterable[Node]) -> dict[str, str]:
    """A label selector."""
    return {"ray.io/node-id": f"in({','.join(sorted(node.id for node in nodes))})"}
