"""As a newcomer meets it: the README's bot and `arena serve`."""

import re
import socket
import subprocess
from pathlib import Path

from tools.harness import command
from tools.harness.command import refusal, run, run_json
from tools.harness.running import Arena

ROOT = Path(__file__).parents[3]


def test_the_readmes_bot_plays_a_tournament_and_all_of_it_survives_a_restart(tmp_path):
    source = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    folder = tmp_path / ("a long name, with spaces and ü " * 4)
    with Arena(folder) as arena:
        (folder / "mine.py").write_text(source)
        assert "as admin" in run(folder, "login", arena.data / "admin.invite").stdout
        token = run_json(folder, "submit", "mine", "--remote")["token"]
        arena.connect(folder / "mine.py", token)
        bots = "mine", "simple", "random"
        before = run_json(folder, "tournament", "create", "cup", *bots, "--games", 10, "--wait")
        run_json(folder, "replay", "download", "--bot", "mine", "--out", "before.jsonl")
        assert run_json(folder, "replay", "verify", "before.jsonl")["games"] == 20
        rows = {row["bot"]: row for row in before["standings"]}
        assert before["games"] == 30 and before["hands"] > 30 and before["seconds"] > 0
        assert rows["simple"]["rating"] == 1000 and rows["mine"]["wins"] > rows["random"]["wins"]
        assert [row["forfeits"] for row in rows.values()] == [0, 0, 0]

        arena.stop()
        assert arena.process.returncode == 0 and "Traceback" not in arena.log.read_text()
        assert "Cannot reach an arena" in refusal(run(folder, "status"))
        stored = b"".join(path.read_bytes() for path in arena.data.glob("redis/*/*"))
        assert b"cup" in stored and token.encode() not in stored

        arena.start()
        assert run_json(folder, "tournament", "show", "cup") == before
        run_json(folder, "replay", "download", "--bot", "mine", "--out", "after.jsonl")
        assert (folder / "after.jsonl").read_bytes() == (folder / "before.jsonl").read_bytes()
        again = run_json(folder, "tournament", "create", "again", *bots[:2], "--games", 2, "--wait")
        assert again["games"] == 2, "the connected bot came back by itself"


def test_serve_refuses_before_it_makes_anything(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        busy = run(tmp_path, "serve", "--data", "d", "--port", 0, "--web-port", port)
    assert f"Port {port} is in use" in refusal(busy)
    no_redis = subprocess.run(
        [*command.ARENA, "serve", "--data", "d"],
        cwd=tmp_path,
        env=command.environment(tmp_path) | {"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "redis-server is not installed" in refusal(no_redis)
    assert "ARENA_PORT" in refusal(run(tmp_path, "serve", "--data", "d", port="lots"))
    assert "Give both" in refusal(run(tmp_path, "serve", "--data", "d", "--tls-key", "k.pem"))
    elsewhere = run(tmp_path, "serve", "--data", "d", port=0, web_port=0, redis_url="unix:///no")
    assert "Redis cannot be reached" in refusal(elsewhere)
    assert list(tmp_path.iterdir()) == []
