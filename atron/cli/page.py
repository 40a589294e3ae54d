"""`atron page`: the address of a run's live page."""

from pathlib import Path
from typing import Annotated

import typer

from atron.monitor.web import address_file


def page(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The run's folder, or a monitor's --out.")
    ],
) -> None:
    """Print the address of a run's live page, with the token that lets you watch and steer."""
    print(address_file.address(folder))
