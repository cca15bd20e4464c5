"""Starting one Ray node. Import this only under an environment from `settings`.

This is the only use of Ray's private API, and the reason for the pin's upper bound. A head from `ray.init` or `ray
start` runs a server that asks cloud metadata addresses, even with the dashboard and usage reports off. And `ray start`
joins a cluster only in the mode in which it opens a socket toward 8.8.8.8 to learn what 127.0.0.1 stands for.
"""

from pathlib import Path
from typing import Any

from ray._private.node import Node
from ray._private.parameter import RayParams

from pedspec.errors import PedspecError

_OBJECT_STORE_BYTES = 100 << 20  # results go through the cache, and Ray would set aside a third of the memory
_SERVICES = (
    "node_manager_port",
    "object_manager_port",
    "runtime_env_agent_port",
    "metrics_agent_port",
    "dashboard_agent_listen_port",
    "metrics_export_port",
)
_SPARE_PORTS = 4  # for a compile's driver, its check of the node, and workers that are still ending

if not hasattr(Node, "start_api_server"):
    raise ImportError("pedspec cannot keep this version of Ray from contacting other hosts. Install the cluster extra.")


class _QuietNode(Node):
    def start_api_server(self, **_: object) -> None:
        pass


def start_node(
    folder: Path,
    ip: str,
    cpus: int,
    gpus: int | None = None,
    port: int | None = None,
    head: str | None = None,
    ports: range | None = None,
) -> str:
    """A head, or a node that joins `head`. It ends with this process. Returns the head's address.

    Ray listens on loopback alone if `ip` is 127.0.0.1, and otherwise on every interface. A head listens on `port`, and
    all else on `ports`, or on any that are free.
    """
    settings = RayParams(
        node_ip_address=ip,
        gcs_address=head,
        gcs_server_port=port,
        num_cpus=cpus,
        num_gpus=gpus,
        resources={"TPU": 0},  # Ray asks Google's metadata server about any that it finds
        object_store_memory=_OBJECT_STORE_BYTES,
        temp_dir=str(folder),
        include_dashboard=False,
        include_log_monitor=False,  # type: ignore[arg-type]
        no_monitor=True,
        **(_fixed(ports, cpus) if ports else {}),
    )
    return _QuietNode(settings, head=head is None, shutdown_at_exit=False).gcs_address


def _fixed(ports: range, cpus: int) -> dict[str, Any]:
    if len(ports) < (needed := len(_SERVICES) + cpus + _SPARE_PORTS):
        raise PedspecError(f"--ports has {len(ports)} ports, and this node needs at least {needed}.")
    workers = {"min_worker_port": ports[len(_SERVICES)], "max_worker_port": ports[-1]}
    return dict(zip(_SERVICES, ports, strict=False)) | workers
