"""The referee over real gRPC."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from queue import SimpleQueue

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from arena.endpoint import Endpoint
from arena.local.referee import local_referee
from arena.sdk.loading import BotMaker
from arena.seating.attempt import Attempt, RefereeLost
from arena.seating.python_seat import PythonSeat
from arena.seating.seat import Invitation, SeatStream
from referee.clock import Clock
from referee.gin.deal import commitment
from referee.gin.rules import Rules
from referee.match import Match
from referee.v1 import referee_pb2 as pb
from referee.v1.referee_pb2_grpc import RefereeServicer, RefereeStub, add_RefereeServicer_to_server
from sample_bots.simple import Simple
from tools.harness.ports import free_port
from tools.harness.relay import Relay


@pytest.fixture(scope="module")
def referee():
    with local_referee() as running:
        yield running


@pytest.fixture
def attempt(referee):
    with closing(Attempt(*referee, Rules(), Clock(), patience=60)) as opened:
        yield opened


@pytest.fixture
def dial(referee):
    queues = []

    def play(ticket):
        queues.append(SimpleQueue())
        queues[-1].put(pb.BotFrame(ticket=ticket))
        return RefereeStub(channel).Play(iter(queues[-1].get, None))

    with referee[0].channel() as channel:
        yield play
    for frames in queues:
        frames.put(None)


def code_of(call):
    with pytest.raises(grpc.RpcError) as caught:
        list(call)
    return caught.value.code()


def test_health_and_reflection(referee):
    with referee[0].channel() as channel:
        asked = health_pb2.HealthCheckRequest(service="referee.v1.Referee")
        assert health_pb2_grpc.HealthStub(channel).Check(asked).status == 1
        assert "referee.v1.Referee" in ProtoReflectionDescriptorDatabase(channel).get_services()


def test_only_workers_run_matches(referee):
    with pytest.raises(RefereeLost, match="Only workers"):
        Attempt(referee[0], "a guess", Rules(), Clock(), patience=1)


def test_a_wrong_ticket_is_refused(dial):
    assert code_of(dial("a guess")) == grpc.StatusCode.UNAUTHENTICATED


def test_a_newer_stream_replaces_the_older(attempt, dial):
    older = dial(attempt.tickets[0])
    assert next(older).welcome
    assert next(dial(attempt.tickets[0])).welcome
    assert code_of(older) == grpc.StatusCode.ABORTED


def test_when_the_worker_goes_the_match_is_aborted_and_the_tickets_die(attempt, dial):
    seat = dial(attempt.tickets[0])
    assert next(seat).welcome
    attempt.close()
    assert [frame.match_end.aborted for frame in seat] == [True]
    assert code_of(dial(attempt.tickets[1])) == grpc.StatusCode.UNAUTHENTICATED


def play(referee, address, on_event):
    """Twelve seeded games, the first seat dialling `address`. Returns moves, and what it heard."""
    heard, faults = {}, []

    class Listener(Simple):
        def observe(self, event):
            heard.setdefault(self, []).append(event)
            on_event(event)

    fixtures = (pb.Fixture(number=n, secret=bytes([n]) * 32) for n in range(12))
    seats = zip((Listener, Simple), (address, referee[0].address), strict=True)
    with (
        ThreadPoolExecutor() as threads,
        closing(Attempt(*referee, Rules(target=40), Clock(5, 60), patience=60)) as attempt,
    ):
        for (bot, place), ticket in zip(seats, attempt.tickets, strict=True):
            invitation = Invitation(Endpoint(place), ticket, repeatable=True)
            threads.submit(PythonSeat(BotMaker(bot), faults.append).play, invitation)
        games = {game.number: game for batch in attempt.play(fixtures) for game in batch}
    assert faults == []
    moves = {number: [hand.moves for hand in game.hands] for number, game in games.items()}
    return moves, {events[0]: events for events in heard.values()}


def test_a_seat_keeps_its_tables_for_its_next_match(referee, monkeypatch):
    asked, hear = [], Match.hear

    def note_first_frames(match, index, frame, now):
        if frame.ticket:
            asked.append(frame.tables)
        hear(match, index, frame, now)

    monkeypatch.setattr(Match, "hear", note_first_frames)
    seats = [PythonSeat(BotMaker(Simple), print) for _ in range(2)]
    for _ in range(2):
        with (
            ThreadPoolExecutor() as threads,
            closing(Attempt(*referee, Rules(target=25), Clock(5, 60), patience=60)) as attempt,
        ):
            for seat, ticket in zip(seats, attempt.tickets, strict=True):
                threads.submit(seat.play, Invitation(referee[0], ticket))
            assert sum(map(len, attempt.play(pb.Fixture(number=n) for n in range(8)))) == 8
    assert asked[:2] == [1, 1] and min(asked[2:]) > 1


def test_a_bot_notices_nothing_when_its_connection_keeps_breaking(referee):
    calm_moves, calm_heard = play(referee, referee[0].address, lambda _: None)
    cuts = []
    with Relay(referee[0].address, delay=0.002) as relay:

        def cut_now_and_then(event):
            if event.kind == "deal" and len(cuts) < 40:
                cuts.append(event)
                if len(cuts) % 4 == 0:
                    relay.cut()

        moves, heard = play(referee, relay.address, cut_now_and_then)
    assert len(cuts) == 40 and moves == calm_moves
    assert heard == calm_heard


@pytest.mark.parametrize(
    ("secret", "nonce", "complaints"),
    [(b"other", b"n" * 16, 1), (b"true", b"x" * 16, 1), (b"true", b"n" * 16, 0)],
)
def test_a_seat_notices_a_deal_that_breaks_the_commitment(secret, nonce, complaints):
    class Dishonest(RefereeServicer):
        def Play(self, frames, context):
            start = pb.GameStart(table=1, commitment=commitment(b"true"), nonce=b"n" * 16)
            end = pb.GameEnd(table=1, ending=1, secret=secret, nonces=[nonce, b""])
            yield pb.RefereeFrame(starts=[start], ends=[end])

    warnings, server = [], grpc.server(ThreadPoolExecutor(1))
    add_RefereeServicer_to_server(Dishonest(), server)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    frames = list(SeatStream(Invitation(Endpoint(address), ""), 1, warnings.append).frames())
    server.stop(None).wait()
    assert len(frames) == 1
    assert ["did not deal" in warning for warning in warnings] == [True] * complaints


@pytest.mark.parametrize("is_public", [False, True])
def test_a_bots_log_has_the_referees_address_only_if_that_is_public(is_public, monkeypatch):
    monkeypatch.setattr("arena.seating.seat._LEAST_PATIENCE", 0.5)
    warnings, address = [], f"127.0.0.1:{free_port()}"
    invitation = Invitation(Endpoint(address), "", is_public=is_public)
    assert not list(SeatStream(invitation, 1, warnings.append).frames())
    [said] = warnings
    assert "cannot be reached" in said and (address in said) == is_public
