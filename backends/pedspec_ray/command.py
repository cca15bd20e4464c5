"""`pedspec node`."""

import os
import re
import signal
import socket
import time

import click

from pedspec.backend import registry
from pedspec.errors import PedspecError
from pedspec_ray import BACKEND, settings
from pedspec_ray.address import PORT, reachable


def _port_range(_context: click.Context, _option: click.Parameter, typed: str | None) -> range | None:
    if typed is None:
        return None
    found = re.fullmatch(r"(\d{4,5})-(\d{4,5})", typed.strip())
    if not (found and 1024 <= int(found[1]) <= int(found[2]) <= 65535):
        raise click.BadParameter("give the first and the last, from 1024 to 65535, as in 20000-20199.")
    return range(int(found[1]), int(found[2]) + 1)


@click.command("node")
@click.option("--join", "head", metavar="HOST:PORT", help="The head to join. Without it, this node is the head.")
@click.option(
    "--host", default=settings.LOOPBACK, show_default=True, help="The name or address by which others reach it."
)
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, show_default=True, help="A head's; 0 for any.")
@click.option(
    "--ports", metavar="FIRST-LAST", callback=_port_range, help="For all else that it listens on. Default: any."
)
@click.option("--cpus", type=click.IntRange(0), metavar="N", help="Cores to offer. Default: all that it may use.")
@click.option("--gpus", type=click.IntRange(0), metavar="N", help="GPUs to offer. Default: all that Ray finds.")
def command(head: str | None, host: str, port: int, ports: range | None, cpus: int | None, gpus: int | None) -> None:
    """Run one node of a Ray cluster until it is stopped. Once it is up, it prints the cluster's address.

    Unlike `ray start`, it runs no dashboard and contacts nothing outside the cluster.
    """
    if registry.missing(BACKEND):
        raise PedspecError(f"pedspec node needs ray. {registry.install_hint(BACKEND)}")
    from pedspec_ray.lifetime import require_posix

    require_posix()
    if ports and not head and port in ports:
        raise PedspecError(f"--ports includes {port}, which is the head's own --port. Give a range without it.")
    if not settings.has_token(os.environ):
        raise PedspecError(
            "without a token, anyone who reaches this node could run code on it. Set RAY_AUTH_TOKEN to one secret for "
            "every node and compile, as from: openssl rand -hex 32"
        )
    head = None if head is None else reachable(head)
    ip = _own_address(host, 0 if head else port)
    os.environ.update(settings.for_node(os.environ))
    _serve(ip, port, ports, head, cpus, gpus)


def _own_address(host: str, port: int) -> str:
    try:
        with socket.create_server((host, port)) as trial:
            ip = trial.getsockname()[0]
    except OSError as error:
        raise PedspecError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    # Debian gives a machine's own name the address 127.0.1.1.
    if ip != settings.LOOPBACK and ip.startswith(("127.", "0.")):
        raise PedspecError(f"other nodes cannot reach this one at {ip}. Give --host its address on the network.")
    return ip


def _serve(ip: str, port: int, ports: range | None, head: str | None, cpus: int | None, gpus: int | None) -> None:
    import loky
    import psutil

    from pedspec_ray.lifetime import leave, new_folder
    from pedspec_ray.node import start_node

    folder, status = new_folder(), PedspecError.exit_status
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: leave(folder))
    try:
        offered = loky.cpu_count() if cpus is None else cpus
        click.echo(start_node(folder, ip, offered, gpus, None if head else port, head, ports))
        parts = psutil.Process().children()
        while all(part.status() != psutil.STATUS_ZOMBIE for part in parts):
            time.sleep(1)
        click.echo("Ray stopped on this node, or lost its head.", err=True)
    except Exception as error:  # Ray raises plain ones
        click.echo(f"Ray could not run this node: {error}", err=True)
    leave(folder, status)
