"""The sample bots that every arena runs itself. They need nothing beyond the arena."""

HOUSE_BOTS = ("random", "simple", "heuristic", "expert", "champion")
# It thinks for longest, so it would slow the demo and every competition that did not ask for it.
ENTERED_ONLY_BY_NAME = frozenset({"champion"})
DEFAULT_FIELD = tuple(name for name in HOUSE_BOTS if name not in ENTERED_ONLY_BY_NAME)
