"""Connecting to Ray, and finding which of its nodes can work."""

import tempfile
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

import ray
from ray._private import services
from ray._raylet import GcsClient  # type: ignore[attr-defined]
from ray.exceptions import AuthenticationError, RayError, RpcError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from pedspec.errors import PedspecError
from pedspec_ray import arrival
from pedspec_ray.messages import Start
from pedspec_ray.node import start_node
from pedspec_ray.seats import Machine
from pedspec_ray.settings import LOOPBACK

_SECONDS_TO_FIND_NODE = 5
_SECONDS_TO_CHECK = 120  # a node hashes the spec's assets and models, perhaps over a slow mount

ray.cloudpickle.register_pickle_by_value(arrival)
_find_fault = ray.remote(arrival.find_fault)


def connect(start: Start, folder: Path) -> None:
    if start.address is None:
        assert start.jobs
        _join(start_node(folder, LOOPBACK, start.jobs), folder, None)
        return
    try:
        _join(_vetted(start.address), folder, {"env_vars": start.environment})
    except AuthenticationError as error:
        raise PedspecError(
            f"the Ray cluster at {start.address} needs its token. Set RAY_AUTH_TOKEN to it, or RAY_AUTH_MODE=disabled "
            "if the cluster has none."
        ) from error
    except (ConnectionError, RuntimeError, ValueError, RayError) as error:
        raise PedspecError(f"cannot join a Ray cluster at {start.address}: {error}") from error


def _vetted(typed: str) -> str:
    """`ray.init` would go on trying for minutes."""
    address = services.canonicalize_bootstrap_address(typed)
    if address is None:  # `ray.init` would start a Ray, with all that `node` leaves out
        raise ConnectionError("RAY_ADDRESS names no cluster.")
    try:
        head = GcsClient(address=address)
    except RpcError as error:
        raise ConnectionError("what answers there is not a head. Give the head's own port, usually 6379.") from error
    try:
        services.get_node_to_connect_for_driver(head, timeout_seconds=_SECONDS_TO_FIND_NODE)
    except RuntimeError as error:
        raise ConnectionError(
            "this machine is not one of its nodes. Compile on one, or add it with `pedspec node --cpus 0 --join`."
        ) from error
    return address


def _join(address: str, folder: Path, runtime: dict[str, Any] | None) -> None:
    with chdir(folder):  # Ray puts the working directory first on its workers' import path
        ray.init(address, log_to_driver=False, runtime_env=runtime)


def living() -> dict[str, Machine]:
    return {
        node["NodeID"]: Machine(
            id=node["NodeID"],
            name=f"{node['NodeManagerHostname']} ({node['NodeManagerAddress']})",
            cpus=int(node["Resources"].get("CPU", 0)),
            gpus=int(node["Resources"].get("GPU", 0)),
            gpu_model=node["Labels"].get("ray.io/accelerator-type", "GPU"),
        )
        for node in ray.nodes()
        if node["Alive"]
    }


def on(machine: Machine) -> NodeAffinitySchedulingStrategy:
    """There and nowhere else, since another node may be unchecked or have another kind of device."""
    return NodeAffinitySchedulingStrategy(machine.id, soft=False)


def faults(machines: Sequence[Machine], start: Start) -> dict[Machine, str]:
    """Of those that must not work. The check asks for no CPU, so a busy node answers too."""
    with tempfile.NamedTemporaryFile(dir=start.cache, suffix=".partial") as marker:
        asked = {
            machine: _find_fault.options(num_cpus=0, scheduling_strategy=on(machine)).remote(
                start.version, start.expected, marker.name
            )
            for machine in machines
        }
        ray.wait(list(asked.values()), num_returns=len(asked), timeout=_SECONDS_TO_CHECK)
        alive = living()  # one that died meanwhile is lost like any other
        return {each: fault for each, answer in asked.items() if each.id in alive and (fault := _verdict(answer))}


def _verdict(answer: "ray.ObjectRef[str | None]") -> str | None:
    try:
        return ray.get(answer, timeout=1)
    except RayError as error:
        return f"it does not answer ({type(error).__name__})."
