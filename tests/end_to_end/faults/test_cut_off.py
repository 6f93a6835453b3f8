"""A remote bot that cannot reach its referee, and one whose laptop sleeps."""

import psutil

from tests.end_to_end.faults import staging
from tools.harness.ports import free_port
from tools.harness.relay import Relay
from tools.harness.running import Arena
from tools.harness.waiting import eventually

GAMES = 200


def test_a_wrong_address_costs_no_game_and_a_sleep_costs_few(tmp_path):
    real, advertised = free_port(), free_port()
    wrong = f"127.0.0.1:{advertised}"
    cause = f"laptop is in the lobby, but did not reach the referee at {wrong}"
    with Arena(tmp_path, referee_port=real, referee_public_address=wrong) as arena:
        store, token = arena.store(), arena.submit_remote("laptop")
        client = arena.connect("simple", token, "--quiet")
        eventually(lambda: "laptop" in arena.online() and store.live.lobby_open_for() > 2)
        terms = staging.terms(target=100, move_time=0, bank=1)
        arena.create(
            "tournament", "cup", "laptop", "simple", games=GAMES, walkover_seconds=9, **terms
        )

        (problem,) = eventually(lambda: [p for p in arena.status().problems if cause in p])
        assert "ARENA_REFEREE_PUBLIC_ADDRESS" in problem and "tournament withdraw" in problem
        assert cause in arena.run("tournament", "show", "cup").stdout
        eventually(lambda: cause in client.log.read_text())
        assert arena.results("cup").games == 0 and not store.live.absences("cup")

        with Relay(f"127.0.0.1:{real}", port=advertised) as relay:
            # A bot that connects afresh is offered a seat at once.
            client.terminate()
            eventually(lambda: "laptop" not in arena.online())
            client = arena.connect("simple", token)
            staging.mid_match(store)
            laptop = [psutil.Process(client.pid), *psutil.Process(client.pid).children()]
            for process in laptop:
                process.suspend()
            relay.cut()
            eventually(lambda: forfeits(arena))
            for process in laptop:
                process.resume()
            assert not [problem for problem in arena.status().problems if cause in problem]
            assert arena.finished("cup").games == GAMES
        assert forfeits(arena) <= 4
        assert not any(row.walkovers for row in arena.results("cup").standings)
        assert "cut off from the referee, and forfeited" in client.log.read_text()


def forfeits(arena):
    return next(row.forfeits for row in arena.results("cup").standings if row.bot == "laptop")
