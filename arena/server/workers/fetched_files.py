"""Bots' files on a worker, which has no data folder: it fetches them from the API, and caches."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import grpc

from arena.client.connection import chunks_of
from arena.client.repeats import was_answered
from arena.endpoint import Endpoint
from arena.enums import PartKind
from arena.errors import Unavailable
from arena.packaging.bot_files import Files
from arena.packaging.source_zip import Listing, describe
from arena.server.store import Store
from arena.server.store.connection import explained
from arena.server.store.files import Contents
from arena.v1.arena_pb2 import Chunk
from arena.v1.files_pb2 import StoredFile
from arena.v1.files_pb2_grpc import FilesStub
from arena.v1.storage_pb2 import LivePart

T = TypeVar("T")
_Metadata = tuple[tuple[str, str], ...]
Apis = Callable[[], list[tuple[Endpoint, str]]]  # each with the key to show it

CACHE_BYTES = 512 << 20
_CHANNELS_KEPT = 8
_TRIES, _PAUSE_SECONDS = 20, 0.5  # which outlast a restart of the API


def endpoint_of_part(live: LivePart) -> Endpoint:
    return Endpoint(live.address, live.tls, live.certificate, live.server_name)


def own_apis(store: Store) -> list[tuple[Endpoint, str]]:
    with explained():
        apis = [live for live in store.live.parts() if live.part.kind == PartKind.API]
    return [(endpoint_of_part(live), live.key) for live in apis]


class FetchedFiles:
    """Safe from any thread. Every failure is Unavailable, and so is never a bot's fault."""

    def __init__(self, apis: Apis, stopping: threading.Event, room: int = CACHE_BYTES) -> None:
        self._apis, self._stopping, self._room = apis, stopping, room
        self._folder: TemporaryDirectory[str] | None = None
        self._sizes: OrderedDict[Path, int] = OrderedDict()  # the least recently used is first
        self._lock = threading.Lock()
        self._api_at = lru_cache(maxsize=_CHANNELS_KEPT)(_connect)

    def open(self, listing: Listing) -> Files:
        if not listing:
            raise Unavailable("The arena no longer has the files of that version.")
        return Contents(listing, self._read)

    def keep(self, files: Files, stored: Listing) -> dict[str, StoredFile]:
        """Give the API those that are not among the `stored` ones, and return the names of all."""
        listing = {path: describe(data) for path, data in files.items()}
        sent = {file.sha256 for file in stored.values()}
        for path, file in listing.items():
            if file.sha256 not in sent:
                self._send(file, files[path])
                sent.add(file.sha256)
        return listing

    def _read(self, file: StoredFile) -> bytes:
        data = self._cached(file)
        if data is None or sha256(data).hexdigest() != file.sha256:
            data = self._ask(lambda api, key: _joined(api.Fetch(file, metadata=key)))
            _check(file, sha256(data).hexdigest())
            self._cache(file, data)
        return data

    def _send(self, file: StoredFile, data: bytes) -> None:
        kept = self._ask(lambda api, key: api.Keep(chunks_of(Chunk(), BytesIO(data)), metadata=key))
        _check(file, kept.sha256)
        self._cache(file, data)

    def _ask(self, call: Callable[[FilesStub, _Metadata], T]) -> T:
        problem = "No API is running."
        for _ in range(_TRIES):
            for endpoint, key in self._apis():  # one that has died is listed for a while yet
                try:
                    return call(self._api_at(endpoint), (("authorization", f"Bearer {key}"),))
                except grpc.RpcError as error:
                    if was_answered(error) and error.code() is not grpc.StatusCode.UNAUTHENTICATED:
                        raise Unavailable(error.details()) from None
                    problem = "The API does not answer."
            if self._stopping.wait(_PAUSE_SECONDS):
                break
        raise Unavailable(f"A worker cannot reach the bots' files. {problem}")

    def _cached(self, file: StoredFile) -> bytes | None:
        with suppress(KeyError, OSError):
            with self._lock:
                self._sizes.move_to_end(path := self._path(file))
            return path.read_bytes()
        return None

    def _cache(self, file: StoredFile, data: bytes) -> None:
        """If it has no room, or the disk has none, the file is fetched again the next time."""
        with suppress(OSError), self._lock:
            if len(data) <= self._room:
                self._sizes[path := self._path(file)] = len(data)
                self._sizes.move_to_end(path)
                excess = sum(self._sizes.values()) - self._room
                while excess > 0:
                    oldest, size = self._sizes.popitem(last=False)
                    oldest.unlink(missing_ok=True)
                    excess -= size
                path.write_bytes(data)

    def _path(self, file: StoredFile) -> Path:
        self._folder = self._folder or TemporaryDirectory(prefix="arena-files-")
        return Path(self._folder.name, file.sha256)


def _connect(endpoint: Endpoint) -> FilesStub:
    """Its channel connects again by itself, and closes when the stub is dropped."""
    return FilesStub(endpoint.channel(carries_files=True))


def _joined(chunks: Iterable[Chunk]) -> bytes:
    return b"".join(chunk.data for chunk in chunks)


def _check(file: StoredFile, found: str) -> None:
    if found != file.sha256:
        raise Unavailable(f"The file {file.sha256} was damaged between the API and a worker.")
