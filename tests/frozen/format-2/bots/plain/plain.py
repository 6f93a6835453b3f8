"""A bot on the plain protocol, which insists on every key that format 2 sent."""

import json
import sys

KEYS = {
    "hello": "protocol parameters",
    "start": "table seat seed rules clock game",
    "request": "table phase hand upcard stock_size legal scores time_left time_charged events",
    "end": "table ending won scores reason events",
    "deal": "number dealer hand upcard knock_limit multiplier sheets",
    "discard": "mine card",
    "showdown": "outcome knocked won points spreads",
}

for line in sys.stdin:
    message = json.loads(line)
    for part in (message, *message.get("events", [])):
        assert set(KEYS.get(part.get("type", part.get("kind")), "").split()) <= set(part)
    if message["type"] == "hello":
        print(json.dumps({"tables": 2}), flush=True)
    elif message["type"] == "request":
        print(json.dumps({"table": message["table"], "move": message["legal"][-1]}), flush=True)
