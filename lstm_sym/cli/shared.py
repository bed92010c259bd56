"""What several commands have in common."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

_FEWEST_WITH_PROGRESS = 20

LANG = click.option("--lang", metavar="en|id", help="Language of the pages.  [default: en]")
NOTATION = click.option(
    "--notation", metavar="course|wu|concat|ng|row|FILE", help="The symbols to print.  [default: course]"
)
DECIMALS = click.option("--decimals", type=int, metavar="N", help="Decimal places to work to.  [default: 4]")


def format_option(text: str) -> Callable[[Command], Command]:
    return click.option("--format", "formats", metavar="LIST", multiple=True, help=text)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Only the options that were typed, so that the Python interface's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


def progress(doing: str) -> Callable[[int, int], None]:
    """One line that rewrites itself on a terminal, and a line for each quarter in a log."""

    def report(done: int, total: int) -> None:
        if total < _FEWEST_WITH_PROGRESS:
            return
        if sys.stderr.isatty():
            click.echo(f"\r{doing}: {done} of {total}", nl=done == total, err=True)
        elif 4 * done // total > 4 * (done - 1) // total:
            click.echo(f"{doing}: {done} of {total}", err=True)

    return report
