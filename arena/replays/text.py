"""A replay told in plain text."""

from collections.abc import Iterator, Mapping, Sequence

from arena.replays.format import Player, Replay
from arena.replays.numbering import MoveNumber, move_number
from arena.replays.playback import played_to_the_end, rules_of
from arena.sdk.parameters import as_text
from referee.gin.cards import NAMES, CardSet
from referee.gin.events import Ending, Moved
from referee.gin.hand import Hand
from referee.gin.melding import best_melds, least_deadwood

_VERBS = {
    "pass": "passes",
    "take": "takes",
    "stock": "draws",
    "discard": "discards",
    "knock": "knocks with",
}


def names(replay: Replay) -> list[str]:
    """The players by seat, told apart even when a bot plays another version of itself."""
    first, second = replay["players"]
    if first["name"] == second["name"]:
        return [f"{player['name']} v{player['version']}" for player in (first, second)]
    return [first["name"], second["name"]]


def loser(replay: Replay) -> str | None:
    return None if replay["winner"] is None else names(replay)[1 - replay["winner"]]


def given_parameters(player: Player) -> dict[str, str]:
    """Those that the run set, as they would be typed. Old and hosted replays record none."""
    match player:
        case {"parameters": dict(values), "given": list(given)}:
            return {name: as_text(value) for name, value in values.items() if name in given}
    return {}


def settings(player: Player) -> str:
    """As in `depth=3,fast=true`."""
    return ",".join(f"{name}={value}" for name, value in given_parameters(player).items())


def prints_of(replay: Replay) -> Iterator[tuple[int, MoveNumber, str]]:
    """The seat, the move and the text of each print. Misshapen ones are passed over."""
    printed = replay.get("printed")
    for entry in printed if isinstance(printed, list) else ():
        match entry:
            case {"seat": int(seat), "hand": int(hand), "move": int(move), "text": str(text)}:
                if seat in (0, 1) and hand > 0 and move > 0:
                    yield int(seat), MoveNumber(hand, move), text


def headline(replay: Replay) -> str:
    players, winner, scores = names(replay), replay["winner"], replay["scores"]
    if winner is None:
        verb = "both stayed away" if replay["ending"] == Ending.WALKOVER else "drew"
        return f"{players[0]} and {players[1]} {verb}, {scores[0]}–{scores[1]}"
    line = f"{players[winner]} beat {players[1 - winner]} {scores[winner]}–{scores[1 - winner]}"
    if replay["ending"] == Ending.TARGET:
        return line
    reason = f": {replay['reason']}" if replay.get("reason") else ""
    return f"{line} ({replay['ending'].replace('_', ' ')}{reason})"


def narrate(replay: Replay, luck: Sequence[float] = ()) -> Iterator[str]:
    """`luck` is seat 0's in each hand, as `luck_by_hand` gives it."""
    yield f"Game {replay['id']} ({rules_of(replay).describe()}): {headline(replay)}"
    for name, player in zip(names(replay), replay["players"], strict=True):
        if settings(player):
            yield f"{name} plays with {settings(player)}"
    if replay["ending"] == Ending.WALKOVER:
        return
    game = played_to_the_end(replay)
    printed = {number: text for _, number, text in prints_of(replay)}
    for number, hand in enumerate(game.hands, 1):
        yield ""
        dealer = names(replay)[hand.dealer]
        yield f"Hand {number}: {dealer} deals, and turns up {NAMES[hand.deck[20]]}"
        yield from _narrate_hand(hand, number - 1, names(replay), printed)
        if luck:
            yield f"  luck: {_luck(luck[number - 1], names(replay))}"
    if luck:
        yield ""
        yield f"Luck of the cards, in chances of winning: {_luck(sum(luck), names(replay))}"


def _luck(luck: float, players: list[str]) -> str:
    return f"{players[0]} {luck:+z.0%}, {players[1]} {-luck:+z.0%}"


def _narrate_hand(
    hand: Hand, hands_before: int, players: list[str], printed: Mapping[MoveNumber, str]
) -> Iterator[str]:
    width = max(map(len, players))
    labels = [f"  {player:<{width}}" for player in players]
    for seat in (0, 1):
        dealt = sum(1 << card for card in hand.deck[10 * seat : 10 * seat + 10])
        yield f"{labels[seat]}  holds {layout(dealt, best_melds(dealt))} ({least_deadwood(dealt)})"
    moves = [
        (seat, event)
        for seen in zip(*hand.events, strict=True)
        for seat, event in enumerate(seen)
        if isinstance(event, Moved) and event.mine
    ]
    for before, (seat, event) in enumerate(moves):
        number = move_number(hands_before, before)
        said = f"{_VERBS[event.kind]} {event.card or ''}".rstrip()
        yield f"{labels[seat]}  {number.move:>2}. {said}"
        yield from _quoted(printed.get(number, ""), width)
    if last_words := printed.get(number := move_number(hands_before, len(moves))):
        yield f"{labels[hand.turn]}  {number.move:>2}. makes no move"
        yield from _quoted(last_words, width)
    if (end := hand.showdown) is None:
        yield "  unfinished"
        return
    for label, spread in zip(labels, end.spreads, strict=True):
        kept = layout(spread.cards.mask ^ spread.layoffs.mask, [m.mask for m in spread.melds])
        laid = f", lays off {spread.layoffs}" if spread.layoffs else ""
        yield f"{label}  shows {kept} ({spread.deadwood}){laid}"
    scorer = "" if end.winner is None else f": {players[end.winner]} scores {end.points}"
    yield f"  {end.outcome.value}{scorer}"


def _quoted(text: str, width: int) -> list[str]:
    return [f"{'':{width + 8}}> {line}" for line in text.splitlines()]


def layout(cards: int, melds: list[int]) -> str:
    """The melds in brackets, and then the other cards."""
    groups = [f"[{CardSet.from_mask(meld)}]" for meld in melds]
    return " ".join([*groups, str(CardSet.from_mask(cards ^ sum(melds)))]).strip()
