"""A cluster's address, as users type it."""

import os
import socket
from urllib.parse import urlsplit

from pedspec.errors import PedspecError

PORT = 6379  # Ray's default
_SECONDS_TO_ANSWER = 5


def reachable(typed: str) -> str:
    """As Ray wants it, once something has answered there. `auto` is RAY_ADDRESS, or is left for Ray to find."""
    address = typed.strip()
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address
    if address == "local":  # Ray's word for a new instance
        raise PedspecError("`local` is no cluster's address. Leave the address out, and choose the ray executor.")
    if address == "auto":
        return address
    host, port = _parts(address)
    try:
        socket.create_connection((host, port), _SECONDS_TO_ANSWER).close()
    except (OSError, UnicodeError) as error:
        raise PedspecError(
            f"cannot reach a Ray cluster at {joined(host, port)}: {getattr(error, 'strerror', None) or error}. "
            "Check the address, and that the cluster's head is running."
        ) from error
    return joined(host, port)


def joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _parts(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.netloc == address and parts.username is None:
            return parts.hostname, PORT if parts.port is None else parts.port
    except ValueError:
        pass
    raise PedspecError(
        f"{address!r} is not a cluster's address. Give its head's HOST:PORT, as in 10.0.0.5:{PORT}, and compile on one "
        "of its nodes. The addresses of Ray's client and dashboard (ray://, http://) do not serve."
    )
