"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import lstm_sym
from lstm_sym.errors import InputError

if TYPE_CHECKING:
    from lstm_sym.api.pages import Page

_LANG = click.option("--lang", metavar="en|id", default="en", help="Language of the pages.  [default: en]")
_DECIMALS = click.option("--decimals", type=int, default=4, show_default=True, help="Decimal places to work to.")
_PAGE_FORMAT = click.option(
    "--format", "formats", metavar="md,tex,pdf", multiple=True, help="Write files instead of printing."
)
_PAGE_OUT = click.option(
    "--out", type=Path, metavar="DIR", help="Folder for those files.  [default: a new one under output/]"
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="lstm-quiz")
def main() -> None:
    """Exercises on recurrent networks, with worked answer keys."""


@main.command()
@click.option("--count", type=int, help="Exercises on a sheet.  [default: 20]")
@click.option("--seed", metavar="N", help="The same seed gives the same quiz.  [default: unguessable]")
@click.option("--topic", "topics", metavar="NAME", multiple=True, help="Repeat for several; see `list`.")
@click.option("--cell", "cells", metavar="NAME|FILE", multiple=True, help="Repeat for several.  [default: mostly lstm]")
@click.option("--difficulty", metavar="easy|medium|hard", help="[default: from easy to hard]")
@_DECIMALS
@_LANG
@click.option(
    "--format", "formats", metavar="md,tex,pdf", multiple=True, default=["md,tex,pdf"], help="[default: md,tex,pdf]"
)
@click.option("--out", type=Path, metavar="DIR", help="A new or empty folder.  [default: a new one under output/]")
def generate(formats: tuple[str, ...], out: Path | None, **options: Any) -> None:
    """Write an exercise sheet and its worked key."""
    from lstm_sym.quiz.folder import require_empty

    if out:
        require_empty(out)
    quiz = lstm_sym.generate(**options)
    folder, sheet = quiz.export(out, formats), quiz.sheets[0]
    click.echo(
        f"Wrote {folder}: {len(sheet.exercises)} exercises, {sheet.points:g} points, about {sheet.minutes} minutes."
    )
    click.echo(f"Hand out {folder / 'students'}, and keep {folder / 'teacher'}.")
    click.echo(f"Seed: {quiz.seed}")


def _show(page: "Page", formats: tuple[str, ...], out: Path | None) -> None:
    if formats or out:
        for path in page.export(out, formats) if formats else page.export(out):
            click.echo(path)
    else:
        click.echo(str(page), nl=False)


@main.command()
@click.argument("file", type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print each quantity, unrounded and as printed.")
@_DECIMALS
@_LANG
@_PAGE_FORMAT
@_PAGE_OUT
def solve(file: Path, as_json: bool, formats: tuple[str, ...], out: Path | None, **options: Any) -> None:
    """Work through a problem file of your own."""
    import json

    solution = lstm_sym.solve(file, **options)
    if not as_json:
        return _show(solution, formats, out)
    if formats or out:
        solution.export(out, formats) if formats else solution.export(out)
    click.echo(json.dumps({"values": solution.values, "printed": solution.printed}))


@main.command()
@click.argument("cell", metavar="NAME|FILE")
@click.option(
    "--framework", metavar="textbook|keras|pytorch", default="textbook", help="Whose count.  [default: textbook]"
)
@_LANG
@_PAGE_FORMAT
@_PAGE_OUT
def derive(cell: str, formats: tuple[str, ...], out: Path | None, **options: Any) -> None:
    """Show a cell's equations, weights, count and gradients."""
    _show(lstm_sym.derive(cell, **options), formats, out)


@main.command(name="list")
def list_topics() -> None:
    """List the topics and cells."""
    from lstm_sym.document.messages import messages
    from lstm_sym.exercises.topics import TOPICS, topic_named
    from lstm_sym.networks.cells import CELLS

    click.echo("Topics")
    for name in TOPICS:
        suited = [cell.name for cell in CELLS.values() if any(form.suits(cell) for form in topic_named(name).forms)]
        only = f" (only {', '.join(suited)})" if len(suited) < len(CELLS) else ""
        click.echo(f"  {name:<16}{messages('en')(f'topic.{name}')}{only}")
    click.echo("\nCells")
    for cell in CELLS.values():
        click.echo(f"  {cell.name:<16}{cell.title}")
