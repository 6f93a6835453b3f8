"""A match whose attempts keep failing."""

from arena.server.store import keys
from tests.end_to_end.faults import staging
from tools.harness.ports import free_port
from tools.harness.relay import Relay
from tools.harness.running import Arena
from tools.harness.waiting import eventually


def test_it_is_parked_in_plain_sight_until_an_admin_retries(tmp_path):
    real, advertised = free_port(), free_port()
    with Arena(tmp_path, referee_port=real, referee_address=f"127.0.0.1:{advertised}") as arena:
        store = arena.store()
        staging.connect_all(arena, {"north": "simple", "south": "simple"})
        arena.create("tournament", "cup", "north", "south", games=4, **staging.terms())

        def is_parked():
            for failures in store.matches.failures().values():
                if failures.parked:
                    return True
                # Skip the growing waits between the attempts.
                if (wait := failures.retry_at - store.live.clock()) > 0:
                    store.redis.incrbyfloat(keys.CLOCK, wait)
            return False

        eventually(is_parked)
        assert arena.status().parked_matches == 1
        said = arena.run("status").stdout
        assert "1 in cup: parked, because The referee was lost." in said
        assert f"It was at 127.0.0.1:{advertised}" in arena.log.read_text()
        assert "arena admin retry" in said and "All is well" not in said
        cause = f"the referee cannot be reached at 127.0.0.1:{advertised}"
        [said] = eventually(lambda: [p for p in arena.status().problems if "be reached at" in p])
        assert cause in said and "ARENA_REFEREE_ADDRESS" in said
        seen = arena.run("status", token=arena.add_member("Ada")).stdout
        assert "parked" in seen and f":{advertised}" not in seen

        with Relay(f"127.0.0.1:{real}", port=advertised):
            assert arena.results("cup").games == 0
            assert arena.json("admin", "retry") == {"matches": 1}
            staging.assert_played_out(arena, "cup")
            eventually(lambda: cause not in str(arena.status().problems))
        assert arena.status().parked_matches == 0
