"""The command that serves the practice pages."""

import click

from lstm_sym.cli.shared import LANG


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8491, or any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@LANG
def practice(port: int | None, no_browser: bool, lang: str | None) -> None:
    """Drill in the browser, with hints and worked solutions."""
    import gc
    import threading
    import webbrowser

    from lstm_sym.web.server import practice_server

    server = practice_server(port, lang or "en")
    gc.freeze()
    gc.set_threshold(2_000, 3, 5_000)  # a server needs collecting: often and briefly, since a full pass stalls a page
    address = f"http://{server.host}:{server.port}/"
    click.echo(address)
    click.echo("Practice is running. Press Ctrl-C to stop.", err=True)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.serve_forever()
