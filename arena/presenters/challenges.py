"""Unrated matches."""

from collections.abc import Iterator, Sequence

from arena.enums import ChallengeState
from arena.presenters import bots
from arena.presenters.text import counted, joined
from arena.terminal import Grid, Part
from arena.v1.entries_pb2 import Challenge

_LISTED = 30


def players(challenge: Challenge, linked: bool = True) -> str:
    own, other = (bots.named(p.name, p.version) for p in (challenge.bot, challenge.opponent))
    return joined(own, " against ", other) if linked else f"{own} against {other}"


def score(challenge: Challenge) -> str:
    return (
        f"{challenge.bot.name} won {challenge.wins}, lost {challenge.losses} and drew "
        f"{challenge.draws}, in {challenge.played} of {counted(challenge.games, 'game')}"
    )


def notes(challenge: Challenge) -> Iterator[str]:
    if challenge.waiting:
        yield f"Waiting: {challenge.waiting}."
    if challenge.note:
        yield f"Cancelled: {challenge.note}."
    if challenge.hidden:
        yield "It is a practice or has a draft in it, so only the two teams and staff can see it."


def in_a_terminal(challenge: Challenge) -> Iterator[str]:
    number, bot = challenge.id, challenge.bot.name
    yield f"Challenge {number}, {players(challenge)}, is {challenge.state}."
    yield from notes(challenge)
    if challenge.played:
        yield f"{score(challenge)}. They are unrated."
        if challenge.forfeits:
            yield f"It forfeited {challenge.forfeits} of them, and `arena logs {bot}` says why."
        if challenge.opponent_forfeits:
            yield f"{challenge.opponent.name} forfeited {challenge.opponent_forfeits} of them."
        yield f"For the replays: arena replay download --challenge {number} --out games.jsonl"
    if challenge.state in (ChallengeState.WAITING, ChallengeState.RUNNING):
        yield f"To follow it: arena challenges {number} --wait"


def listed(every: Sequence[Challenge]) -> Iterator[Part]:
    rows = [
        [c.id, players(c), c.state, f"{c.played} of {c.games}", c.wins, c.losses, c.draws]
        for c in every[:_LISTED]
    ]
    yield Grid([">Id", "Bots", "State", ">Games", ">Won", ">Lost", ">Drawn"], rows)
    if every[_LISTED:]:
        yield f"There are {len(every) - _LISTED} older ones, which --json includes."
