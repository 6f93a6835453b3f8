"""A plain-protocol bot that does what `fault` says when it discards in seat 0.

Otherwise it plays legally: it throws its highest card, and knocks if it can.
"""

import json
import os
import subprocess
import sys
import time


def say(message):
    print(json.dumps(message), flush=True)


def log(*words):
    print(*words, file=sys.stderr, flush=True)


def misbehave(fault, line, answer):
    request = json.loads(line)
    match fault:
        case "raise":
            return {}["plan"]
        case "report":
            return {"table": request["table"], "error": "lost \ud800", "traceback": "at plan()"}
        case "hang":
            time.sleep(600)
        case "exit":
            log("pid", subprocess.Popen(["sleep", "600"]).pid)  # which holds our stdout open
            os._exit(3)
        case "lacked_card":
            cards = {rank + "S" for rank in "A23456789TJQK"}
            return answer | {"move": min(cards - set(request["hand"]))}
        case "nonsense":
            return answer | {"move": "fold"}
        case "wrong_type":
            return answer | {"move": 7}
        case "bad_melds":
            return answer | {"melds": "all"}
        case "no_move":
            return {"table": request["table"], "action": answer["move"]}
        case "no_table":
            return {"move": answer["move"]}
        case "wrong_table":
            return answer | {"table": 999}
        case "loose":
            typed = answer["move"].lower().replace("t", "10")
            return {"table": float(request["table"]), "move": typed, "melds": None, "error": None}
        case "print":
            print(line, '{"depth": 3}', "[1, 2]", "{thinking", "", sep="\r\n", flush=True)
            os.write(1, b"\xff raw\n")
        case "flood":
            while True:
                print("flood" * 20)
        case "flood_one_line":
            while True:
                print("flood" * 20, end="")
        case "give_up":
            return {"error": "I cannot go on."}
    return answer


def main():
    log("pid", os.getpid())
    parameters = json.loads(input())["parameters"]
    fault = parameters.get("fault")
    if fault == "raise_at_start":
        raise OSError("no weights")
    if fault == "refuse_at_start":
        return say({"error": "I have no weights."})
    if fault != "silent":
        say({"tables": json.loads(parameters.get("tables", "1"))})
    if fault == "exit_when_ready":
        return None
    seats = {}
    for line in sys.stdin:
        if "transcript" in parameters:
            log(line.strip())
        message = json.loads(line)
        table = message["table"]
        if message["type"] == "start":
            seats[table] = message["seat"]
        elif message["type"] == "end":
            log("game over")
        elif message["phase"] != "discard":
            say({"table": table, "move": message["legal"][-1]})
        else:
            move = max(message["legal"], key=lambda m: (len(m), "A23456789TJQK".index(m[-2])))
            answer = {"table": table, "move": move}
            say(misbehave(fault, line, answer) if seats[table] == 0 else answer)
    return None


if __name__ == "__main__":
    main()
