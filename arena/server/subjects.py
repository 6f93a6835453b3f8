"""Each subject's calls, pages and templates are found in its folder, so nothing lists them."""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType

_SERVER = Path(__file__).parent

TEMPLATE_FOLDERS = sorted(_SERVER.glob("*/templates"))


def import_pages() -> list[ModuleType]:
    return [module for pages in sorted(_SERVER.glob("*/pages")) for module in _import_all(pages)]


def import_services() -> None:
    """So that each notes the calls that it answers. Every subject has pages but the desk."""
    for folder in _SERVER / "desk", *(pages.parent for pages in _SERVER.glob("*/pages")):
        _import_all(folder)


def _import_all(folder: Path) -> list[ModuleType]:
    package = ".".join(("arena.server", *folder.relative_to(_SERVER).parts))
    found = pkgutil.iter_modules([str(folder)], f"{package}.")
    return [importlib.import_module(module.name) for module in found]
