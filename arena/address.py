"""An arena's address as people paste it: arena://[TOKEN@]host:port[/tls | /FINGERPRINT].

With a token it is an invite. A fingerprint is the SHA-256 of the one certificate to trust;
`tls` trusts the usual authorities. A bare host:port has no TLS.
"""

from __future__ import annotations

import ipaddress
import re
from dataclasses import dataclass, field

from arena.errors import ArenaError

DEFAULT_PORT = 50051
PUBLIC_TRUST = "tls"
SINGLE_USE = "once_"  # begins what a single-use invite has in place of a token
UPLOAD_ONLY = "gin_upload_"  # begins a token that can only upload
ONE_DEVICE = "gin_device_"  # begins the token of a computer that was logged in by a code
WORKER_ONLY = "gin_worker_"  # begins the token with which another machine plays matches
_FORM = re.compile(
    r"(?:arena://)?(?:(?P<token>[\w-]+)@)?(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?"
    r"(?:/(?P<trust>tls|[0-9a-f]{64})?)?",
    re.IGNORECASE | re.ASCII,
)
_COMMAND = re.compile(r"\A\s*arena\s+login\s")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Address:
    host: str
    port: int = DEFAULT_PORT
    trust: str = ""
    token: str = ""
    # The web site's URL, for sign-in links. Only the arena itself knows it; invites leave it out.
    site: str = field(default="", compare=False)

    @staticmethod
    def parse(text: str) -> Address:
        # An invite is sent as a whole command. Mail programs break its line, and add brackets.
        found = _FORM.fullmatch("".join(_COMMAND.sub("", text).split()).strip("<>\"'"))
        if not found or int(found["port"] or 1) > 65535:
            raise ArenaError(
                "That is not an arena's address. Give a host and a port, such as "
                "arena.example.edu:50051, or a whole invite that starts with arena://."
            )
        port = int(found["port"] or DEFAULT_PORT)
        return Address(found["host"], port, (found["trust"] or "").lower(), found["token"] or "")

    @property
    def target(self) -> str:
        return f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host)

    def __str__(self) -> str:
        if not self.token and not self.trust:
            return self.target
        token, trust = self.token and f"{self.token}@", self.trust and f"/{self.trust}"
        return f"arena://{token}{self.target}{trust}"
