"""`pedspec textures fit`."""

import json
from typing import Any

import click

from pedspec_stylegan2 import api
from pedspec_stylegan2.commands import options
from pedspec_stylegan2.settings import FitSettings


@options.from_settings(FitSettings)
@click.command("fit")
@click.argument("generator", type=options.PATH)
@click.argument("textures", type=options.PATH)
@click.option("-o", "--out", type=options.PATH, required=True, help="A new folder for the model.")
@options.labels
@options.keys
@options.device
def command(**arguments: Any) -> None:
    """Make a model folder for a spec from the checkpoint GENERATOR and the labelled folder TEXTURES.

    It trains the annotator, learns the directions in latent space and calibrates the gates.
    """
    card = api.fit(**arguments)
    figures = [card.provenance[name] for name in ("annotator_accuracy", "svm_accuracy", "label_share")]
    click.echo(f"{'label':<12}{'annotator':>10}{'SVM':>8}{'of samples':>12}")
    for label in figures[0]:
        annotator, svm, share = (figure[label] for figure in figures)
        click.echo(f"{label:<12}{annotator:>10.1%}{svm:>8.1%}{share:>12.1%}")
    failures = card.provenance["gate_failures"]
    click.echo("Samples that fail each gate: " + ", ".join(f"{gate} {share:.1%}" for gate, share in failures.items()))
    click.echo(f"Licence: {card.licence} ({'' if card.commercial_use else 'not '}for commercial use)")
    path = json.dumps(str(arguments["out"].resolve()), ensure_ascii=False)
    click.echo(f"In a spec, under population:\n  textures: {{backend: stylegan2, model: {path}}}")
