"""Write a labelled folder of painted faces."""

import csv
from pathlib import Path

import click

from pedspec.backend.codecs import encode_image
from pedspec_painted import BACKEND
from pedspec_painted.painter import paint
from pedspec_painted.population import balanced_identity
from pedspec_painted.traits import draw_traits

_SIZE = BACKEND.options["size"]


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--count", type=click.IntRange(min=1), default=960, show_default=True, help="How many faces.")
@click.option(
    "--size",
    type=click.IntRange(_SIZE["minimum"], _SIZE["maximum"]),
    default=_SIZE["default"],
    show_default=True,
    help=_SIZE["description"],
)
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed gives other people.")
def main(out: Path, count: int, size: int, seed: int) -> None:
    """Paint faces, balanced by age group, sex and skin tone, into the new folder OUT, with labels.csv."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise click.ClickException(f"{out} is not empty. Name a new folder.")
        with (out / "labels.csv").open("w", newline="", encoding="utf-8") as file:
            labels = csv.writer(file, lineterminator="\n")
            labels.writerow(["file", "age", "sex", "beard"])
            for index in range(count):
                identity = balanced_identity(seed, index)
                texture = paint(draw_traits(identity), size)
                name = f"{identity.id}.png"
                (out / name).write_bytes(encode_image(texture, ".png"))
                labels.writerow([name, identity.age_years, identity.sex, int(identity.beard)])
    except OSError as error:
        raise click.ClickException(f"cannot write to {out}: {error.strerror}") from error


if __name__ == "__main__":
    main()
