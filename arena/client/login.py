"""Which arena, and as whom: from the environment, or else as `arena login` saved it."""

import os
from dataclasses import replace
from pathlib import Path

from platformdirs import user_config_path

from arena.address import Address
from arena.errors import ArenaError
from arena.files import explaining_write_errors, read_file, read_text, replacing

_THIS_MACHINE = Address("127.0.0.1")


def login_file() -> Path:
    return user_config_path("gin-arena") / "login"


def invite_text(given: str) -> str:
    """An invite can be given as itself, or as the name of a file that holds it."""
    if os.path.isfile(given):  # noqa: PTH113 (Path.is_file fails on a name this long)
        return read_text(Path(given))
    return given


def save_login(address: Address) -> None:
    with explaining_write_errors(login_file()):
        login_file().parent.mkdir(parents=True, exist_ok=True)
    with replacing(login_file(), private=True) as file:
        file.write(f"{address}\n".encode())


def saved_login() -> Address | None:
    path = login_file()
    if not path.is_file():
        return None
    text = read_file(path).decode("utf-8-sig", errors="replace")
    try:
        return Address.parse(text)
    except ArenaError:
        raise ArenaError(
            f"The saved login in {path} is damaged. Run `arena login` again with your invite."
        ) from None


def current_login() -> Address:
    """A saved token is never sent to another arena than its own."""
    address = saved_login() or _THIS_MACHINE
    if url := os.environ.get("ARENA_URL"):
        try:
            given = Address.parse(url)
        except ArenaError as error:
            raise ArenaError(f"The environment variable ARENA_URL is wrong. {error}") from None
        same_arena = given.target == address.target and given.trust in ("", address.trust)
        address = address if same_arena and not given.token else given
    return replace(address, token=os.environ.get("ARENA_TOKEN", "").strip() or address.token)
