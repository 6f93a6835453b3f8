"""The package that this arena runs, packed again as a wheel for its members to install."""

from base64 import urlsafe_b64encode
from functools import cache
from hashlib import sha256
from importlib.metadata import distribution, version
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_PACKAGES = ("arena", "referee", "sample_bots")
_METADATA = ("METADATA", "WHEEL", "entry_points.txt")


@cache
def filename() -> str:
    return f"gin_arena-{version('gin-arena')}-py3-none-any.whl"


@cache
def build() -> bytes:
    installed = distribution("gin-arena")
    info = f"gin_arena-{installed.version}.dist-info"
    contents = {}
    for package in _PACKAGES:
        root = Path(str(files(package)))
        for path in sorted(root.rglob("*")):
            name = path.relative_to(root.parent)
            clutter = any(part.startswith((".", "__pycache__")) for part in name.parts)
            if path.is_file() and not clutter:
                contents[name.as_posix()] = path.read_bytes()
    contents |= {f"{info}/{name}": (installed.read_text(name) or "").encode() for name in _METADATA}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    packed = BytesIO()
    with ZipFile(packed, "w") as zipped:
        for member, data in contents.items():
            zipped.writestr(ZipInfo(member), data, ZIP_DEFLATED)
    return packed.getvalue()


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).decode().rstrip("=")
