"""This very installation as a wheel, so that what a newcomer installs always suits the arena."""

from base64 import urlsafe_b64encode
from functools import cache
from hashlib import sha256
from importlib.metadata import distribution

from arena import manual
from arena.packaging.archive import write_zip
from arena.server.access.workers import package_folders

_WHEEL = b"Wheel-Version: 1.0\nGenerator: gin-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def filename() -> str:
    return f"{_stem()}-py3-none-any.whl"


@cache
def digest() -> str:
    return sha256(content()).hexdigest()


@cache
def content() -> bytes:
    members = {
        path.relative_to(folder.parent).as_posix(): path.read_bytes()
        for folder in package_folders()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    # In a checkout, the manual is outside the packages.
    members |= {f"{manual.IN_WHEEL}/{name}": p.read_bytes() for name, p in manual.files().items()}
    info, installed = f"{_stem()}.dist-info", distribution("gin-arena")
    for name in ("METADATA", "entry_points.txt"):
        members[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    members[f"{info}/WHEEL"] = _WHEEL
    record = [f"{name},sha256={_hash(data)},{len(data)}" for name, data in sorted(members.items())]
    members[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()
    return write_zip(members)


@cache
def _stem() -> str:
    return f"gin_arena-{distribution('gin-arena').version}"


def _hash(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).decode().rstrip("=")
