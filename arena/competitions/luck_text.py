"""What a competition does about luck, in words, the same in the terminal and on the page."""

from arena.enums import Kind, Luck

_MEANING = "Adjusted is Win % with the luck of the cards taken out."
_ONLY_SHOWN = "It is only shown, and decides nothing."


def explanation(luck: str, kind: str, model_missing: bool = False) -> str:
    """Empty if it does nothing about luck."""
    if luck not in (Luck.SHOW, Luck.RANK):
        return ""
    if luck == Luck.SHOW:
        use = _ONLY_SHOWN
    elif kind == Kind.LADDER:
        use = "Luck is taken out of the ratings too, and so out of the ranking."
    else:
        use = "It decides the ranking, and luck is taken out of the ratings too."
    missing = (
        f" This arena no longer has the model of luck that the {kind} was made with, so any games "
        "played since it was replaced count with their plain score."
    )
    return f"{_MEANING} {use}{missing * model_missing}"


def for_grades(luck: str) -> str:
    use = "Ranks, verdicts and points go by it." if luck == Luck.RANK else _ONLY_SHOWN
    return f"{_MEANING} {use}"
