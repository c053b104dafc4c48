"""The `minne` command."""

import click


@click.group()
def main() -> None:
    """A Jupyter course on agent memory, with an autograder."""


@main.command()
@click.option("--check", is_flag=True)
def build(check: bool) -> None:
    from minne_grader.authoring import starter

    print(starter.build(check))
