"""A remote bot on bare gRPC: `python bare_client.py ADDRESS TOKEN`. See docs/protocol.md."""

import os
import socket
import ssl
import sys
import time
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from hashlib import sha256
from itertools import combinations
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from urllib.parse import urlsplit

import grpc

from arena.v1 import lobby_pb2, lobby_pb2_grpc
from referee.v1 import referee_pb2 as pb
from referee.v1 import referee_pb2_grpc

TABLES = 4
FINAL = {"UNAUTHENTICATED", "PERMISSION_DENIED", "ABORTED", "INVALID_ARGUMENT"}
SETS = [s for rank in range(13) for n in (3, 4) for s in combinations(range(rank, 52, 13), n)]
RUNS = [range(low, low + n) for n in (3, 4, 5) for low in range(52) if low % 13 + n <= 13]
MELDS = [sum(1 << card for card in meld) for meld in [*SETS, *RUNS]]
Dial = Callable[[str], grpc.Channel]


def cards(mask: int) -> list[int]:
    return [card for card in range(52) if mask >> card & 1]


@lru_cache(maxsize=10_000)
def deadwood(hand: int) -> int:
    melded = [deadwood(hand ^ meld) for meld in MELDS if hand & meld == meld]
    return min(melded) if melded else sum(min(card % 13 + 1, 10) for card in cards(hand))


def answer(request: pb.Request) -> pb.Answer:
    """Take an upcard that melds, keep the least deadwood, and knock as soon as possible."""
    hand, reply = request.hand, pb.Answer(table=request.table, id=request.id)
    if request.phase == pb.PHASE_DISCARD:
        reply.action = pb.ACTION_KNOCK if request.legal_knocks else pb.ACTION_DISCARD
        choices = cards(request.legal_knocks or request.legal_discards)
        reply.card = min(choices, key=lambda card: deadwood(hand ^ 1 << card))
    elif deadwood(hand | 1 << request.upcard) <= deadwood(hand):
        reply.action = pb.ACTION_TAKE
    else:
        reply.action = pb.ACTION_STOCK if request.phase == pb.PHASE_DRAW else pb.ACTION_PASS
    return reply


def react(frame: pb.RefereeFrame, games: dict[int, tuple[pb.GameStart, bytes]]) -> pb.BotFrame:
    reply = pb.BotFrame()
    for start in frame.starts:
        # A new stream tells of a game again. Trust only what we noted the first time.
        _, nonce = games.setdefault(start.table, (start, os.urandom(16)))
        if not start.nonce:
            reply.nonces.add(table=start.table, nonce=nonce)
    reply.answers.extend(map(answer, frame.requests))
    for end in frame.ends:
        if end.table in games:  # A new stream repeats recent ends.
            start, nonce = games.pop(end.table)
            kept = sha256(end.secret).digest() == start.commitment
            deal = "checked" if kept and end.nonces[start.seat] == nonce else "NOT AS PROMISED"
            print(f"Table {end.table}: {end.my_score} to {end.opponent_score}, deal {deal}.")
    return reply


def play(dial: Dial, referee: str, ticket: str) -> None:
    games: dict[int, tuple[pb.GameStart, bytes]] = {}
    failures = 0
    while failures < 600:  # A referee that is gone for good never says so.
        outbox: SimpleQueue[pb.BotFrame | None] = SimpleQueue()
        outbox.put(pb.BotFrame(ticket=ticket, tables=TABLES))
        frames: Iterator[pb.BotFrame] = iter(outbox.get, None)
        try:
            with dial(referee) as channel:
                for frame in referee_pb2_grpc.RefereeStub(channel).Play(frames):
                    failures = 0
                    reply = react(frame, games)
                    if frame.HasField("match_end"):
                        return
                    if reply.nonces or reply.answers:
                        outbox.put(reply)
        except grpc.RpcError as error:
            print(f"Lost the referee: {error.details()}")
            if error.code().name in FINAL:
                return
        finally:
            outbox.put(None)
        failures += 1
        time.sleep(1)


def dialler(host: str, port: int, trust: str) -> Dial:
    options: list[tuple[str, int | str]] = [("grpc.keepalive_time_ms", 10_000)]
    options += [("grpc.http2.max_pings_without_data", 0)]
    if not trust:
        return partial(grpc.insecure_channel, options=options)
    root = None
    if trust != "tls":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # The hash decides.
        context.set_alpn_protocols(["h2"])
        with context.wrap_socket(socket.create_connection((host, port), 10)) as connection:
            certificate = connection.getpeercert(binary_form=True) or b""
        if sha256(certificate).hexdigest() != trust.lower():
            sys.exit("The arena's certificate does not have that fingerprint.")
        root = ssl.DER_cert_to_PEM_cert(certificate).encode()
        if b"gin-arena" in certificate:
            options += [("grpc.ssl_target_name_override", "gin-arena")]
    credentials = grpc.ssl_channel_credentials(root)
    return partial(grpc.secure_channel, credentials=credentials, options=options)


def main(address: str, token: str) -> None:
    url = urlsplit(address if "://" in address else f"//{address}")
    if not url.hostname or not url.port:
        sys.exit(
            "The address is host:port, arena://host:port/tls or arena://host:port/FINGERPRINT."
        )
    host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
    dial = dialler(url.hostname, url.port, url.path.strip("/"))
    arrival = lobby_pb2.Arrival(fingerprint=sha256(Path(__file__).read_bytes()).hexdigest())
    metadata = (("authorization", f"Bearer {token}"),)
    tickets = set()
    while True:
        try:
            with dial(f"{host}:{url.port}") as channel:
                for news in lobby_pb2_grpc.LobbyStub(channel).Wait(arrival, metadata=metadata):
                    seat = news.seat
                    if news.HasField("welcome"):
                        print(f"Online as {news.welcome.bot}.")
                    elif news.notice:
                        print(news.notice)
                    elif news.HasField("seat") and seat.ticket not in tickets:
                        tickets.add(seat.ticket)
                        referee = host + seat.referee if seat.referee[0] == ":" else seat.referee
                        Thread(target=play, args=(dial, referee, seat.ticket), daemon=True).start()
        except grpc.RpcError as error:
            if error.code().name in FINAL:
                sys.exit(error.details())
            print(f"Lost the lobby: {error.details()}")
        time.sleep(1)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot reach the arena: {error}")
