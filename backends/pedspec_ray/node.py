"""Starting one Ray node. Import this only under an environment from `settings`."""

from pathlib import Path

from ray._private.node import Node
from ray._private.parameter import RayParams

_OBJECT_STORE_BYTES = 100 << 20  # results go through the cache, and Ray would set aside a third of the memory


class _QuietNode(Node):
    def start_api_server(self, **_: object) -> None:
        """Ray starts this server even without a dashboard, and it asks cloud metadata servers even with reports off.

        No public setting stops it, which is why `ray.init` does not start our nodes.
        """


def start_node(
    folder: Path, ip: str, cpus: int, gpus: int | None = None, port: int | None = None, head: str | None = None
) -> str:
    """A head, or a node that joins `head`. It ends with this process. Returns the head's address.

    Ray listens on loopback alone if `ip` is 127.0.0.1, and otherwise on every interface.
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
    )
    return _QuietNode(settings, head=head is None, shutdown_at_exit=False).gcs_address
