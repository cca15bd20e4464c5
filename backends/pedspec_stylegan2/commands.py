"""`pedspec textures`. Each subcommand parses, calls the function of its name in `api`, and prints."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
from click.core import ParameterSource

from pedspec.model.spec import ATTRIBUTES
from pedspec_stylegan2 import api
from pedspec_stylegan2.settings import FitSettings, MetricSettings, SampleSettings, TrainSettings, flag

if TYPE_CHECKING:
    from pedspec_stylegan2.metrics.run import Metrics, Score

_PATH = click.Path(path_type=Path)


def _pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{wrong[0]!r} is not of the form age=NAME")
    return dict(value.split("=", 1) for value in values)


_device = click.option("--device", type=click.Choice(["cuda", "mps", "cpu"]), help="[default: the first there is]")
_labels = click.option(
    "--labels",
    type=_PATH,
    help="A CSV table, a JSON file, or a folder with a JSON file for each face.  [default: labels.csv, meta-info.json]",
)
_keys = click.option(
    "--key",
    "keys",
    multiple=True,
    metavar="LABEL=NAME",
    callback=_pairs,
    help="What the labels call file, age, sex or beard, if it is not recognised.",
)


def _from_settings(settings: Any) -> Callable[[click.Command], click.Command]:
    """Give a command an option for each field of a settings class."""

    def add(command: click.Command) -> click.Command:
        for field in fields(settings):
            name = flag(field.name)
            command.params.append(
                click.Option(
                    [f"{name}/--no-{name[2:]}" if field.type is bool else name],
                    type=next(iter(get_args(field.type)), field.type),
                    default=field.default,
                    show_default=True,
                    help=field.metadata["help"],
                )
            )
        return command

    return add


@click.group()
def textures() -> None:
    """Train, fit, check, sample and score the generator of face textures."""
    show_messages()


def show_messages() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pedspec_stylegan2").setLevel(logging.INFO)


@_from_settings(TrainSettings)
@textures.command()
@click.argument("textures", type=_PATH)
@click.option("-o", "--out", type=_PATH, required=True, help="A new folder for checkpoints and sample sheets.")
@click.option("--resume", is_flag=True, help="Go on with the run in that folder, with its own settings.")
@click.option("--start", type=_PATH, help="A generator to fine-tune, in place of a new one.")
@_labels
@_keys
@_device
def train(**arguments: Any) -> None:
    """Train StyleGAN2 on the folder TEXTURES, and print the path of the last checkpoint.

    For several GPUs: torchrun --standalone --nproc-per-node 4 --no-python pedspec textures train ...
    """
    source = click.get_current_context().get_parameter_source
    typed = {name: value for name, value in arguments.items() if source(name) is not ParameterSource.DEFAULT}
    click.echo(api.train(**typed))


@_from_settings(FitSettings)
@textures.command()
@click.argument("generator", type=_PATH)
@click.argument("textures", type=_PATH)
@click.option("-o", "--out", type=_PATH, required=True, help="A new folder for the model.")
@_labels
@_keys
@_device
def fit(**arguments: Any) -> None:
    """Make a model folder for a spec from the checkpoint GENERATOR and the labelled folder TEXTURES.

    It trains the annotator, learns the directions in latent space and calibrates the gates.
    """
    metadata = api.fit(**arguments)
    figures = [metadata.provenance[name] for name in ("annotator_accuracy", "svm_accuracy", "label_share")]
    click.echo(f"{'label':<12}{'annotator':>10}{'SVM':>8}{'of samples':>12}")
    for label in figures[0]:
        annotator, svm, share = (figure[label] for figure in figures)
        click.echo(f"{label:<12}{annotator:>10.1%}{svm:>8.1%}{share:>12.1%}")
    failures = metadata.provenance["gate_failures"]
    click.echo("Samples that fail each gate: " + ", ".join(f"{gate} {share:.1%}" for gate, share in failures.items()))
    click.echo(f"Licence: {metadata.licence} ({'' if metadata.commercial_use else 'not '}for commercial use)")
    path = json.dumps(str(arguments["out"].resolve()), ensure_ascii=False)
    click.echo(f"In a spec, under population:\n  textures: {{backend: stylegan2, model: {path}}}")


@textures.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option("--reference", type=_PATH, help="Calibrate the gates on this folder of clean textures.")
@click.option(
    "--anomaly",
    type=click.Choice(["local", "small", "resnet50"]),
    default="small",
    show_default=True,
    help="The anomaly model to fit to the reference folder.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a verdict for every texture, as JSON.")
def check(folder: Path, reference: Path | None, anomaly: Any, as_json: bool) -> None:
    """Run the five gates over the textures in DIR. The exit status is 1 if any texture fails."""
    verdicts = api.check(folder, reference, anomaly)
    failed = {name: verdict for name, verdict in verdicts.items() if not verdict["ok"]}
    if as_json:
        click.echo(json.dumps(verdicts, indent=2))
    else:
        for name, verdict in failed.items():
            click.echo(verdict.get("error") or f"{name}: {', '.join(verdict['failed'])}")
        click.echo(f"{len(verdicts) - len(failed):,} of {len(verdicts):,} textures pass.")
    if failed:
        raise click.exceptions.Exit(1)


@_from_settings(SampleSettings)
@textures.command()
@click.argument("model", type=_PATH, required=False)
@click.option("-o", "--out", type=_PATH, required=True, help="A new folder for the sheets and glTF files.")
@click.option("--age", type=click.Choice(ATTRIBUTES["age"]), help="Of the pedestrians.")
@click.option("--sex", type=click.Choice(ATTRIBUTES["sex"]), help="Of the pedestrians.")
@click.option("--skin-tone", type=click.Choice(ATTRIBUTES["skin_tone"]), help="Of the pedestrians.")
@click.option("--beard/--no-beard", default=None, help="Of the pedestrians.")
def sample(**arguments: Any) -> None:
    """Draw sheets of faces, beard edits and pedestrians, and export the pedestrians, dressed and rigged, as glTF.

    MODEL is a folder written by `pedspec textures fit`; by default, the embedded one. A bare checkpoint gives only
    the sheet of faces.
    """
    for path in api.sample(**arguments):
        click.echo(click.format_filename(path))


@_from_settings(MetricSettings)
@textures.command()
@click.argument("sources", metavar="[SOURCE]...", type=_PATH, nargs=-1)
@click.option("--reference", metavar="DIR", type=_PATH, required=True, help="The textures to compare with.")
@click.option("--overlay", type=_PATH, help="A new .png: rendered heads with their landmarks drawn.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@_device
def metrics(as_json: bool, **arguments: Any) -> None:
    """FID, KID, precision and recall with Inception and CLIP features, and 3D-FID and 3D-KID on rendered heads.

    Each SOURCE is a checkpoint, a model folder or a folder of textures; by default, the embedded generator.
    The two networks are downloaded from Hugging Face once.
    """
    found = api.metrics(**arguments)
    click.echo(json.dumps(asdict(found), indent=2) if as_json else _table(found))


def _table(found: "Metrics") -> str:
    results = found.results
    rows = [["", *(f"[{number}]" for number in range(1, len(results) + 1))]]
    rows += [[name, *(_cell(name, result.scores[name]) for result in results)] for name in results[0].scores]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    lines.append("")
    for number, result in enumerate(results, 1):
        repeats = f", mean ± standard deviation of {result.repeats} repeats" * (result.repeats > 1)
        lines.append(f"[{number}] {result.source}: {result.samples:,} textures of {result.resolution} px{repeats}")
    lines.append(f"Against {found.reference}: {found.reference_samples:,} textures of {found.reference_resolution} px")
    return "\n".join([*lines, f"Features: {', '.join(found.weights.values())}", found.note])


def _cell(name: str, score: "Score") -> str:
    digits = 4 if "KID" in name else 2
    return " ± ".join(f"{value:.{digits}f}" for value in (score.mean, score.spread) if value is not None)
