"""The gRPC API and the web site. It also sets an arena up and looks after the data folder."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI

from arena.address import Address
from arena.competitions.house_bots import HOUSE_BOTS
from arena.enums import PartKind
from arena.errors import ArenaError, Unavailable
from arena.packaging.archive import fingerprint
from arena.packaging.spec import locate
from arena.server.access.limits import Throttle
from arena.server.api.server import running_api
from arena.server.bots.rpc import WORKERS_KEY
from arena.server.bots.versions import keep_house_bots
from arena.server.health import stored_files
from arena.server.health.daily_backups import DailyBackups
from arena.server.health.losses import hold_notice, look_for_loss
from arena.server.hosting.admin_token import keep_admin_token
from arena.server.hosting.part import beating, until_told_to_stop
from arena.server.hosting.ports import bound_socket, free_ports
from arena.server.hosting.reaching import PublicAddress, Reach
from arena.server.hosting.scratch import remove_unfinished_files
from arena.server.hosting.settings import Settings
from arena.server.hosting.tls import Identity, heartbeat_of, identity_of, public_address
from arena.server.lms.sending import sending_grades
from arena.server.results.retention import archive_old_games
from arena.server.site.app import create_site
from arena.server.store import Store
from arena.server.store.connection import claim_format, explained
from arena.server.store.health import health
from arena.server.store.periodic import repeating
from arena.server.store.receipts import CHECK_SECONDS, RECEIPT_FILE
from arena.v1.storage_pb2 import LivePart
from arena.v1.things_pb2 import Part
from referee.server import CannotListen

_ARCHIVE_SECONDS = 2
_TIDY_SECONDS = 60
_THREADS = 32

log = logging.getLogger(__name__)


class _WebServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the part handles them


class _LossGuard:
    """Compares Redis with the data folder's receipt and token, and logs each new trouble once."""

    def __init__(self, settings: Settings, store: Store, address: Address) -> None:
        self._store, self._file = store, settings.data / RECEIPT_FILE
        self._set_up = partial(_set_up, settings, store, address)
        self._keep_admin_token = partial(keep_admin_token, store, settings.data, address)
        self._told: str | None = None
        self.problem = ""

    def check(self) -> None:
        store = self._store
        try:
            if not store.redis.exists(store.people.members.name):
                # Redis was emptied under us, and the admin must be able to decide what happens.
                claim_format(store.redis, store.id)
                self._set_up()
                log.warning("Redis was empty, so there is a new admin.invite to log in with.")
            look_for_loss(store, self._file)
            store.receipts.renew(self._file)
            self._keep_admin_token()
            self.problem = ""
        except ArenaError as error:
            self.problem = f"A loss of results could go unnoticed. {error}"
        told, self._told = self._told, hold_notice(store) or self.problem
        if self._told and self._told != told:
            log.warning(self._told)

    def check_if_possible(self) -> None:
        with suppress(Unavailable), explained():
            self.check()


def run(settings: Settings, store: Store, part_id: str) -> None:
    # Invites and sign-in links need the real ports.
    settings.web_port, settings.port = free_ports(
        (settings.site_host(), settings.web_port), (settings.host, settings.port)
    )
    identity = identity_of(settings, store)
    address, throttle = public_address(settings, identity), Throttle()
    _set_up(settings, store, address)
    for risk in health(store.redis).risks:
        log.warning(risk)
    guard = _LossGuard(settings, store, address)
    guard.check_if_possible()  # before any request can be given an id
    web = _web_server(create_site(store, address, throttle), identity if settings.web_tls else None)
    missing = stored_files.MissingFiles(store)
    daily = DailyBackups(store, settings.backups_kept, settings.data / RECEIPT_FILE)
    live = heartbeat_of(Part(kind=PartKind.API, id=part_id), WORKERS_KEY, identity)
    live.address = settings.api_address or f"{settings.own_host}:{settings.port}"
    public = PublicAddress(address, live)
    reach = Reach(public.wanted)

    def describe() -> LivePart:
        live.problem = " ".join(filter(None, [guard.problem, missing.problem, daily.problem]))
        return live

    async def serve() -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        listen = settings.bind_address(settings.port)
        credentials = identity.credentials() if identity else None
        with bound_socket(settings.site_host(), settings.web_port) as web_socket:
            async with running_api(store, address, throttle, listen, credentials, public.note_call):
                serving = asyncio.create_task(web.serve([web_socket]))
                with beating(store, reach.added_to(describe)):
                    await until_told_to_stop()
                web.should_exit = True
                await serving

    try:
        with (
            repeating(CHECK_SECONDS, guard.check),
            repeating(
                _ARCHIVE_SECONDS, partial(archive_old_games, store, settings.ladder_games_kept)
            ),
            repeating(stored_files.CHECK_SECONDS, missing.check),
            repeating(stored_files.SWEEP_SECONDS, stored_files.Sweeper(store).sweep),
            repeating(_TIDY_SECONDS, partial(remove_unfinished_files, settings.data)),
            reach.trying(),
            sending_grades(store),
            daily.running(),
        ):
            asyncio.run(serve())
        guard.check_if_possible()
    except CannotListen as error:
        raise ArenaError(str(error)) from None


def _set_up(settings: Settings, store: Store, address: Address) -> None:
    keep_admin_token(store, settings.data, address, starting=True)
    if settings.house_bots:
        keep_house_bots(store, {name: fingerprint(locate(name)[0]) for name in HOUSE_BOTS})


def _web_server(site: FastAPI, identity: Identity | None) -> uvicorn.Server:
    with TemporaryDirectory() as folder:  # the ssl module reads keys only from files
        pem = Path(folder, "identity.pem")
        pem.write_bytes(identity.key + b"\n" + identity.chain if identity else b"")
        config = uvicorn.Config(
            site,
            ssl_certfile=pem if identity else None,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        config.load()
    return _WebServer(config)
