"""Adding to a hosted bot's log, which is kept for its owner."""

import time

from arena.server.store import Store
from arena.server.store.transactions import transaction


def save_log(store: Store, bot: str, heading: str, text: str, competition: str = "") -> None:
    if text:
        _append(store, bot, heading, text, competition)


@transaction
def _append(store: Store, bot: str, heading: str, text: str, competition: str) -> None:
    when = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(store.time.seconds()))
    place = store.competitions.get(competition)
    held_for = place.name if place and place.hidden else ""
    store.bots.append_log(bot, f"--- {when}, {heading}\n{text}\n", held_for)
