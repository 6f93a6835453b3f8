"""`arena new`, `check` and `compare`."""

import typer

app = typer.Typer()
