"""A bot as one canonical zip: the same files give the same bytes, however they were packed."""

import json
import stat
import zlib
from contextlib import suppress
from hashlib import file_digest, sha256
from io import BytesIO
from pathlib import Path, PureWindowsPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from arena.errors import ArenaError, OverLimit
from arena.files import explaining_read_errors, read_file
from arena.packaging.bot_files import (
    ENVIRONMENT_MARKS,
    Files,
    files_on_disk,
    is_clutter,
    refuse_clashes,
    safe_path,
)
from arena.packaging.hooks import hook_slips
from arena.packaging.manifest import MANIFEST, find_manifest
from arena.packaging.secret_files import is_secret, secrets_left_out

LARGEST_ARCHIVE = 32 << 20
LARGEST_UNPACKED = 128 << 20
MOST_FILES = 5_000

_MOST_ENTRIES = 50_000  # counting those that are left out
_LARGEST_ON_DISK = 1 << 30  # a zip may shrink a great deal once its virtual environment is gone
_ENTRY_SIGNATURE = b"PK\x01\x02"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)


def pack(source: Path) -> bytes:
    """The archive of a Python file, a folder or a zip."""
    return archive_of(read_bot(source))


def repack(data: bytes, filename: str) -> bytes:
    """The archive of an uploaded Python file or zip. An archive comes back as it is."""
    return archive_of(_read_upload(data, filename))


def advice_on(data: bytes, filename: str) -> list[str]:
    """What the author should hear about an upload that `repack` accepts."""
    kept = _without_secrets(files := _read_upload(data, filename))
    main = find_manifest(kept, kept.__getitem__).main
    return hook_slips(main, lambda path: kept.get(path, b"")) + secrets_left_out(files)


def archive_of(files: Files) -> bytes:
    """It never holds a file of secrets."""
    kept = _without_secrets(files)
    find_manifest(kept, kept.__getitem__)
    archive = write_zip(kept)
    _refuse_over(len(archive), LARGEST_ARCHIVE, "The zipped bot")
    return archive


def read_bot(source: Path) -> Files:
    """The files of a Python file, a folder or a zip. A folder's secrets are listed, but empty."""
    if not source.exists():
        raise ArenaError(f"{source} does not exist.")
    if not source.is_dir() and source.suffix != ".py":
        _refuse_over(source.stat().st_size, _LARGEST_ON_DISK, source.name)
        if source.suffix.lower() == ".py":  # as in MINE.PY, which Python loads only once renamed
            return _read_upload(read_file(source), source.name)
        return read_archive(read_file(source), source.name)
    listed = files_on_disk(source)
    paths = {name: path for name, path in listed.items() if not is_secret(name)}
    for name, path in paths.items():
        if path.is_symlink() and path != source:
            raise _link_refused(name)
    _refuse_too_much([path.stat().st_size for path in paths.values()])
    refuse_clashes([safe_path(name) for name in paths])
    files = {safe_path(name): read_file(path) for name, path in paths.items()}
    if source.is_file() and len(files) > 1:
        files[MANIFEST] = f"main = {json.dumps(source.name, ensure_ascii=False)}\n".encode()
    return files | dict.fromkeys(listed.keys() - paths.keys(), b"")


def fingerprint(source: Path) -> str:
    """A SHA-256 that changes when the bot's files do."""
    digest = sha256()
    for name, path in sorted(files_on_disk(source).items()):
        if path.is_file() or path == source:
            with explaining_read_errors(path), path.open("rb") as file:
                digest.update(f"{name!a}\0".encode() + file_digest(file, "sha256").digest())
    return digest.hexdigest()


def read_archive(data: bytes, name: str = "The archive") -> dict[str, bytes]:
    """The bot's own files in any zip. Sizes are checked before anything is inflated."""
    if data.count(_ENTRY_SIGNATURE) > _MOST_ENTRIES:  # far quicker than listing them
        raise OverLimit(f"{name} has far more than the limit of {MOST_FILES:,} files.")
    try:
        with ZipFile(BytesIO(data)) as zipped:
            entries = _own_entries(zipped.infolist())
            _refuse_too_much([entry.file_size for entry in entries.values()])
            if sum(entry.compress_size for entry in entries.values()) > len(data):
                raise BadZipFile("its files overlap")
            return _unwrapped({path: _inflate(zipped, entry) for path, entry in entries.items()})
    except _DAMAGE:
        if data.startswith(b"PK"):
            raise ArenaError(f"{name} is a damaged zip. Make the zip again.") from None
        raise ArenaError(
            f"{name} is neither a .py file nor a zip. For a bot in another language, give the "
            f"folder that holds its {MANIFEST}."
        ) from None


def write_zip(files: Files) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as zipped:
        for path in sorted(files):
            entry = ZipInfo(path)
            entry.create_system, entry.external_attr = 3, (stat.S_IFREG | 0o644) << 16
            zipped.writestr(entry, files[path], ZIP_DEFLATED)
    return buffer.getvalue()


def _read_upload(data: bytes, filename: str) -> Files:
    name = PureWindowsPath(filename).name or "The upload"
    _refuse_over(len(data), LARGEST_ARCHIVE, name)
    if name.lower().endswith(".py") and not data.startswith(b"PK\x03\x04"):
        stem = name[:-3].removeprefix("._")
        return {safe_path(f"{stem}.py"): data}
    return read_archive(data, name)


def _without_secrets(files: Files) -> Files:
    return _unwrapped({path: data for path, data in files.items() if not is_secret(path)})


def _own_entries(entries: list[ZipInfo]) -> dict[str, ZipInfo]:
    named = [(_name(entry), entry) for entry in entries]
    environments = {
        name.partition(f"/{mark}")[0]
        for name, _ in named
        for mark in ENVIRONMENT_MARKS
        if f"/{mark}/" in f"{name}/"
    }
    if len(environments) > 100:
        raise OverLimit(
            "The zip holds over a hundred virtual environments. Make it again without them."
        )
    left_out = tuple(f"{folder}/" for folder in environments)
    own = []
    for name, entry in named:
        parts = name.split("/")
        if ".." in parts or name.startswith("/"):
            safe_path(name)  # refused, even as a folder or among clutter
        if name.endswith("/") or name.startswith(left_out) or any(map(is_clutter, parts)):
            continue
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise _link_refused(name)
        own.append((name, entry))
    _refuse_too_much([0] * len(own))
    paths = [safe_path(name) for name, _ in own]
    refuse_clashes(paths)
    return {path: entry for path, (_, entry) in zip(paths, own, strict=True)}


def _name(entry: ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _inflate(zipped: ZipFile, entry: ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise ArenaError("The zip has a password. Make it again without one.")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ArenaError(
            "The zip uses an unusual compression. Make it again with the usual method, Deflate."
        )
    with zipped.open(entry) as file:
        return file.read(entry.file_size + 1)  # with no size, one that lies is inflated whole


def _unwrapped(files: Files) -> dict[str, bytes]:
    while len({path.partition("/")[0] for path in files}) == 1 and "/" in next(iter(files)):
        files = {path.partition("/")[2]: data for path, data in files.items()}
    return dict(files)


def _refuse_too_much(sizes: list[int]) -> None:
    if len(sizes) > MOST_FILES:
        raise OverLimit(f"The bot has {len(sizes):,} files; the limit is {MOST_FILES:,}.")
    _refuse_over(sum(sizes), LARGEST_UNPACKED, "The unpacked bot")


def _refuse_over(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise OverLimit(f"{what} is over the limit of {limit >> 20} MiB.")


def _link_refused(name: str) -> ArenaError:
    return ArenaError(
        f"{name[:80]!r} is a link, which cannot be uploaded. Put a copy of the file in its place."
    )
