"""All that the page is told of a game in play. It is made from the person's view and events."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from arena.sdk.view import View
from arena.viewer.seat_story import tell_seat
from arena.viewer.story import HandStory
from arena.workbench.human import prompts
from arena.workbench.human.prompts import Prompt
from referee.gin.events import Event, HandEnded
from referee.gin.hand import Phase
from referee.gin.rules import Rules

NEXT_HAND, RESIGN, PLAY_AGAIN, FINISH = "next", "resign", "again", "finish"


class PageState(TypedDict):
    """`actions` are what the person may do now: moves as replays write them, and those above."""

    game: int
    hands: list[HandStory]
    prompts: list[Prompt]
    actions: list[str]
    deadwood_after: dict[str, int]
    analysis: NotRequired[str]  # a link, once the game is over
    finished: NotRequired[bool]  # the server is about to stop


def page_state(
    game: int, rules: Rules, heard: Sequence[Sequence[Event]], view: View | None = None
) -> PageState:
    """`heard` has the person's events in each hand, and there is a `view` if it is their turn."""
    hands = tell_seat(rules, heard)
    if view:
        prompt, actions = prompts.for_turn(view), _moves(view)
    elif isinstance(heard[-1][-1], HandEnded):
        prompt, actions = prompts.for_showdown(hands[-1], rules), [NEXT_HAND]
    else:
        prompt, actions = prompts.THINKING, []
    return {
        "game": game,
        "hands": hands,
        "prompts": [prompt],
        "actions": [*actions, RESIGN],
        "deadwood_after": prompts.deadwood_after(view) if view else {},
    }


def game_over(last: PageState, result: Prompt, analysis: str) -> PageState:
    """The table stays as it is, and a last showdown is still explained."""
    showdown = last["prompts"] if NEXT_HAND in last["actions"] else []
    return {
        **last,
        "prompts": [*showdown, result],
        "actions": [PLAY_AGAIN, FINISH],
        "analysis": analysis,
    }


def _moves(view: View) -> list[str]:
    if view.phase is not Phase.DISCARD:
        return ["take", "stock" if view.phase is Phase.DRAW else "pass"]
    return [*map(str, view.legal_discards), *(f"knock {card}" for card in view.legal_knocks)]
