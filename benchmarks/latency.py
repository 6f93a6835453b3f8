"""What the referee adds to a decision, with 50 matches of bots that think for 20 ms.

The referee has a process of its own. Each figure runs from the moment a bot sends an answer to the
moment the next request of that game arrives, so it includes loopback.
"""

import asyncio
import gc
import subprocess
import sys
import time
from functools import partial
from statistics import quantiles

import grpc
import psutil
import uvloop

from benchmarks.bare_stream import BareStream
from referee import wire
from referee.clock import Clock
from referee.gin.cards import cards_in
from referee.gin.melding import best_discards
from referee.gin.rules import Rules
from referee.server import running_referee
from referee.v1 import referee_pb2 as pb
from referee.v1.referee_pb2_grpc import RefereeStub

THINK_SECONDS = 0.02
WARM_UP_SECONDS = 2
SECONDS = 15
KEY = "benchmark"


def answer(request: pb.Request) -> pb.Answer:
    card, action = 0, pb.ACTION_STOCK if request.phase == pb.PHASE_DRAW else pb.ACTION_PASS
    if request.phase == pb.PHASE_DISCARD:
        best = cards_in(best_discards(request.hand, request.legal_discards))[0]
        card, action = best.id, pb.ACTION_DISCARD
        if best.bit & request.legal_knocks:
            action = pb.ACTION_KNOCK
    return pb.Answer(table=request.table, id=request.id, action=action, card=card)


class Seat(BareStream):
    """`sent` is shared with the opponent: when each table's last answer went out."""

    def __init__(self, ticket: str, sent: dict[int, float], added: list[float]) -> None:
        super().__init__("/referee.v1.Referee/Play", pb.BotFrame(ticket=ticket).SerializeToString())
        self._sent, self._added = sent, added

    def message_received(self, message: bytes) -> None:
        now, frame = time.perf_counter(), pb.RefereeFrame.FromString(message)
        for start in frame.starts[:]:
            nonce = pb.Nonce(table=start.table, nonce=bytes(16))
            self.send(pb.BotFrame(nonces=[nonce]).SerializeToString())
        for request in frame.requests[:]:
            if request.table in self._sent:
                self._added.append(now - self._sent[request.table])
            asyncio.get_running_loop().call_later(THINK_SECONDS, self._answer, request)

    def _answer(self, request: pb.Request) -> None:
        reply = pb.BotFrame(answers=[answer(request)]).SerializeToString()
        self._sent[request.table] = time.perf_counter()
        self.send(reply)


async def run_match(address: str, added: list[float]) -> None:
    rules, clock = wire.encode_rules(Rules()), wire.encode_clock(Clock())
    terms = pb.Open(rules=rules, clock=clock, patience_seconds=60)
    async with grpc.aio.insecure_channel(address) as channel:
        call = RefereeStub(channel).Run(metadata=(("authorization", f"Bearer {KEY}"),))
        await call.write(pb.Order(open=terms, fixtures=[pb.Fixture(number=n) for n in range(99)]))
        sent: dict[int, float] = {}
        loop, (host, port) = asyncio.get_running_loop(), address.split(":")
        async for report in call:
            for ticket in report.tickets:
                await loop.create_connection(partial(Seat, ticket, sent, added), host, int(port))


async def measure(address: str, referee: psutil.Process, matches: int) -> None:
    added: list[float] = []
    tasks = [asyncio.create_task(run_match(address, added)) for _ in range(matches)]
    await asyncio.sleep(WARM_UP_SECONDS)
    added.clear()
    cpu = sum(referee.cpu_times()[:2])
    await asyncio.sleep(SECONDS)
    cpu, percentiles = sum(referee.cpu_times()[:2]) - cpu, quantiles(added, n=100)
    print(
        f"{matches} matches, {len(added) / SECONDS:.0f} decisions/s: "
        f"median {percentiles[49] * 1000:.2f} ms, 99th percentile {percentiles[98] * 1000:.2f} ms; "
        f"referee CPU {cpu / len(added) * 1e6:.0f} µs a decision"
    )
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


async def serve() -> None:
    async with running_referee("127.0.0.1:0", KEY) as port:
        print(port, flush=True)
        await asyncio.to_thread(sys.stdin.read)


def main() -> None:
    gc.disable()  # the bots' pauses are not the referee's
    command = [sys.executable, "-m", "benchmarks.latency", "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as referee:
        assert referee.stdout
        address = f"127.0.0.1:{int(referee.stdout.readline())}"
        for matches in (1, 50):
            uvloop.run(measure(address, psutil.Process(referee.pid), matches))


if __name__ == "__main__":
    uvloop.run(serve()) if sys.argv[1:] == ["serve"] else main()
