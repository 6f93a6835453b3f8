"""`arena replay view`."""

import typer

app = typer.Typer()
