"""Where a gRPC server is, and how to trust it."""

import os
from dataclasses import dataclass

import grpc

from referee.pings import ping_timeouts

# gRPC's own resolver misses names that only the system knows, such as x.local and some VPNs'. No
# channel option chooses the resolver: gRPC reads this once, at its first channel or server.
os.environ.setdefault("GRPC_DNS_RESOLVER", "native")

_OPTIONS: list[tuple[str, int | str]] = [
    ("grpc.enable_http_proxy", 0),  # http_proxy would capture loopback too
    ("grpc.keepalive_time_ms", 3_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.use_local_subchannel_pool", 1),  # or a new channel inherits an old one's back-off
    ("grpc.max_receive_message_length", 64 << 20),  # a new stream hears every open game again
]


@dataclass(frozen=True)
class Endpoint:
    """With `tls`, the server must show `certificate` (PEM), or else one that the system trusts.

    `server_name` is the name to expect in it, where that is not the address's host.
    """

    address: str
    tls: bool = False
    certificate: str = ""
    server_name: str = ""

    def channel(self, carries_files: bool = False) -> grpc.Channel:
        options = [*_OPTIONS, *ping_timeouts(carries_files)]
        if not self.tls:
            return grpc.insecure_channel(self.address, options)
        name = [("grpc.ssl_target_name_override", self.server_name)] if self.server_name else []
        trust = grpc.ssl_channel_credentials(self.certificate.encode() or None)
        return grpc.secure_channel(self.address, trust, [*options, *name])
