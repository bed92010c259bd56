"""The command that serves the practice pages."""

import gc

import click

from lstm_sym.cli.shared import LANG


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8491, or any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@LANG
def practice(port: int | None, no_browser: bool, lang: str | None) -> None:
    """Drill in the browser, with hints and worked solutions."""
    # Imported here, so that `--help` and the other commands do not wait for Flask and SymPy.
    import threading
    import webbrowser

    from lstm_sym.web.server import practice_server

    server = practice_server(port, lang or "en")
    # Collect garbage often and briefly: a full collection would stall a page for 0.2 s or more.
    gc.freeze()
    gc.set_threshold(2_000, 3, 5_000)
    address = f"http://{server.host}:{server.port}/"
    click.echo(address)
    click.echo("Practice is running. Press Ctrl-C to stop.", err=True)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.serve_forever()
