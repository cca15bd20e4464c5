"""Make the embedded model from nothing but the painter."""

import tempfile
from pathlib import Path

import click

from pedspec.errors import PedspecError
from pedspec_painted.__main__ import main as paint_folder
from pedspec_stylegan2 import api
from pedspec_stylegan2.commands import show_messages
from pedspec_stylegan2.devices import one_thread
from pedspec_stylegan2.embedded.regression import SHAPE, regress
from pedspec_stylegan2.folder import require_empty, writing_to
from pedspec_stylegan2.network.checkpoint import save_generator

_NOTE = (
    "Trained on procedural faces from pedspec's `painted` backend, by regression and then adversarially. "
    "No photograph, scan or real person went into it."
)


@click.command()
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
def main(work: Path) -> None:
    """Paint, regress, train and fit in the folder WORK. The result is WORK/model.

    Run again, it skips the steps that are finished.
    """
    show_messages()
    try:
        with one_thread():
            _make(work)
    except PedspecError as error:
        raise click.ClickException(str(error)) from error
    click.echo(work / "model")


def _make(work: Path) -> None:
    painted, regressed = work / "painted", work / "regressed.safetensors"
    require_empty(work / "model")
    if not regressed.exists():
        with writing_to(work):
            save_generator(regress(steps=7000, mapping_steps=12_000), regressed)
    if not painted.exists():
        unfinished = tempfile.mkdtemp(prefix="painting-", dir=work)
        arguments = [unfinished, "--count", "4800", "--size", str(SHAPE.resolution), "--seed", "1"]
        paint_folder(arguments, standalone_mode=False)
        Path(unfinished).rename(painted)
    checkpoint = api.train(
        painted,
        work / "adversarial",
        start=regressed,
        resume=True,
        device="cpu",
        kimg=8,
        snapshot_kimg=2,
        warmup_kimg=4,
        batch=8,
        channel_base=1024,
        channel_max=48,
        gamma=0.01,
        # So short a run gives the discriminator little to teach, and at a higher rate colour fringes appear.
        generator_rate=0.00001,
        ema_kimg=0.5,
        # Regression taught it neither mixed styles nor fresh noise, and the painter's strands have a left and a right.
        mixing=0,
        stored_noise=True,
        mirror=False,
        subset=0,
    )
    api.fit(
        checkpoint,
        painted,
        work / "model",
        device="cpu",
        annotator_steps=1200,
        anomaly="small",
        licence="Apache-2.0",
        commercial_use=True,
        note=_NOTE,
    )


if __name__ == "__main__":
    main()
