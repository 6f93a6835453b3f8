"""Replays without what differs between two runs of the same games."""

_VARYING = ("id", "match", "ended_at", "clock")


def comparable(replays):
    return [
        {key: value for key, value in game.items() if key not in _VARYING}
        | {"hands": [hand | {"times": len(hand["times"])} for hand in game["hands"]]}
        for game in replays
    ]
