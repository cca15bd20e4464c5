"""The environment that keeps Ray to itself. Ray reads it as it loads, so it is set before Ray is imported."""

import secrets
from collections.abc import Mapping

LOOPBACK = "127.0.0.1"

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this is what stops Ray from opening a socket toward 8.8.8.8 to learn its own address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Under `uv run`, Ray would upload the working directory and install the project again for each worker.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
_BY_TOKEN = {"RAY_AUTH_MODE": "token"}
_NODE = {
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",  # a record of each task, which only the dashboard reads
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_process_group_cleanup_enabled": "0",  # workers stay in the node's process group, and end with it
    "RAY_worker_niceness": "0",
}
_IMPATIENT = {"RAY_py_gcs_connect_timeout_s": "4"}  # with an address where something answers that is not Ray


def has_token(environment: Mapping[str, str]) -> bool:
    return bool(environment.get("RAY_AUTH_TOKEN") or environment.get("RAY_AUTH_TOKEN_PATH"))


def for_own_ray(environment: Mapping[str, str]) -> dict[str, str]:
    """The user's Ray settings are for their other Ray. The token keeps out this machine's other users."""
    kept = {name: value for name, value in environment.items() if not name.startswith("RAY_")}
    return kept | _QUIET | _NODE | _BY_TOKEN | {"RAY_AUTH_TOKEN": secrets.token_hex(32)}


def for_joining(environment: Mapping[str, str]) -> dict[str, str]:
    """With RAY_ADDRESS=local, `ray.init("auto")` would start a Ray that is not ours."""
    kept = {name: value for name, value in environment.items() if name != "RAY_ADDRESS"}
    mode = _BY_TOKEN if has_token(environment) else {}  # older versions of Ray ignore a token without it
    return {"RAY_NUM_REDIS_GET_RETRIES": "2", **mode, **_IMPATIENT, **kept, **_QUIET}


def for_node(environment: Mapping[str, str]) -> dict[str, str]:
    return {**_NODE, **_IMPATIENT, **environment, **_QUIET, **_BY_TOKEN}
