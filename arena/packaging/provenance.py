"""What a replay or a result records of who played: each bot's code and its parameters."""

from collections.abc import Iterable, Mapping
from typing import TypedDict

from arena.packaging.fingerprints import class_fingerprint, code_fingerprint
from arena.packaging.spec import BotSpec
from arena.replays.format import Player, arena_version
from arena.sdk import Bot
from arena.sdk.loading import BrokenBot
from arena.sdk.parameters import BadParameter, recorded_parameters, typed_parameters


def player_from_spec(name: str, spec: BotSpec) -> Player:
    """Only the bot's own process knows its defaults, so `launch` adds those as the bot starts."""
    return Player(
        name=name,
        version=1,
        fingerprint=code_fingerprint(spec.source),
        parameters=dict(spec.parameters),
        given=sorted(spec.parameters),
    )


def player_from_class(
    name: str, bot_class: type[Bot], parameters: Mapping[str, object] | None = None
) -> Player:
    try:
        typed = typed_parameters(bot_class, parameters or {})
    except BadParameter as error:
        raise BrokenBot(f"{name} {error}") from None
    return Player(
        name=name,
        version=1,
        fingerprint=class_fingerprint(bot_class),
        parameters=recorded_parameters(bot_class, typed),
        given=sorted(typed),
    )


class Provenance(TypedDict):
    """The keys that the JSON of every local run has."""

    seed: str
    arena_version: str
    players: list[Player]


def run_provenance(seed: str, players: Iterable[Player]) -> Provenance:
    return {"seed": seed, "arena_version": arena_version(), "players": list(players)}
