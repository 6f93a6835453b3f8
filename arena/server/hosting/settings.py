"""Every setting of a hosted part. Each is also ARENA_ and its name in the environment."""

import os
import socket
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena.address import DEFAULT_PORT, is_loopback
from arena.errors import ArenaError
from arena.server.workers import seeded_deals

Port = Annotated[int, Field(ge=0, le=65535)]
_EVERYWHERE = ("0.0.0.0", "::")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ARENA_", env_ignore_empty=True)

    redis_url: str = ""
    data: Path = Path("arena-data")
    ladder_games_kept: int = Field(50_000, ge=1)
    backups_kept: int = Field(7, ge=0)
    house_bots: bool = True

    host: str = "127.0.0.1"
    web_host: str = ""
    port: Port = DEFAULT_PORT
    web_port: Port = 8080
    referee_port: Port | None = None
    public_address: str = ""
    site_url: str = Field("", pattern=r"^(https?://[^/?#@\s]+/?)?$")
    api_address: str = ""
    referee_address: str = ""
    referee_public_address: str = ""

    tls: bool = False
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    web_tls: bool = True
    insecure: bool = False

    workers: int = Field(1, ge=1)
    worker_matches: int = Field(default_factory=lambda: max(os.cpu_count() or 1, 8), ge=1, le=1024)
    worker_cpus: float = Field(default_factory=lambda: os.cpu_count() or 1, gt=0)
    worker_memory_mb: int | None = Field(None, ge=1)
    trust_uploads: bool = False
    accept_missing_limits: bool = False
    runtimes: Path | None = None
    python_image: str = ""
    node_image: str = ""
    java_image: str = ""
    cpp_image: str = ""
    rust_image: str = ""

    @property
    def uses_tls(self) -> bool:
        """Beyond loopback it is on unless it is refused in so many words."""
        return self.tls or bool(self.tls_certificate) or not (self.is_loopback or self.insecure)

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host)

    @property
    def own_host(self) -> str:
        """How others reach this machine, where no address is set."""
        return socket.gethostname() if self.host in _EVERYWHERE else _bracketed(self.host)

    @property
    def own_referee_port(self) -> int:
        if self.referee_port is not None:
            return self.referee_port
        return self.port + 1 if 0 < self.port < 65535 else 0

    def site_host(self) -> str:
        """Where the site listens. With its TLS left to a proxy, no one else may reach it."""
        if self.web_host or self.web_tls or self.is_loopback:
            return self.web_host or self.host
        if not self.site_url:
            raise ArenaError(
                "With ARENA_WEB_TLS=false, only a proxy on this machine can reach the site. Set "
                "ARENA_SITE_URL to that proxy's address, or ARENA_WEB_HOST to an address on which "
                "to serve the site unencrypted."
            )
        return "127.0.0.1"

    def site_at(self, host: str) -> str:
        """Where browsers reach the site: as set, or else at its own port on `host`."""
        scheme = "https" if self.uses_tls and self.web_tls else "http"
        return self.site_url.rstrip("/") or f"{scheme}://{host}:{self.web_port}"

    def bind_address(self, port: int) -> str:
        return f"{_bracketed(self.host)}:{port}"

    def as_environment(self) -> dict[str, str]:
        values = self.model_dump(exclude_none=True)
        return {f"ARENA_{name.upper()}": str(value) for name, value in values.items()}


def read_settings(**flags: Any) -> Settings:
    """A flag that is None or False was not given, and leaves it to the environment."""
    try:
        given = {k: v for k, v in flags.items() if v is not None and v is not False}
        settings = Settings(**given)
    except ValidationError as error:
        first = error.errors()[0]
        raise ArenaError(
            f"The setting ARENA_{str(first['loc'][0]).upper()} is not valid. {first['msg']}."
        ) from None
    if seeded_deals.deal_seed() and not settings.is_loopback:
        raise ArenaError(f"{seeded_deals.VARIABLE} is only for tests on loopback. Unset it.")
    return settings


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
