"""The command that opens the instructor's page."""

from pathlib import Path

import click

from minne_grader.cli.group import PATH, main


@main.command("open")
@click.argument("folder", type=PATH, metavar="[CLASS]", required=False)
@click.option("--port", type=click.IntRange(1, 65535), default=8888, help="The first one to try.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--base-url", default="/", metavar="/PATH/", help="For a proxy that adds a path.")
def open_page(folder: Path | None, port: int, no_browser: bool, base_url: str) -> None:
    """Run a class from a page in your browser. Ctrl-C twice ends it."""
    from minne_grader.page.server import serve

    serve(folder, port, base_url, open_browser=not no_browser)
