"""The systemd unit's command, behind the sample nginx configuration."""

import random
import re
import shlex
import shutil
import subprocess
import sys
from configparser import ConfigParser
from html import unescape

import httpx
import pytest

from arena.errors import ArenaError
from arena.packaging.archive import LARGEST_ARCHIVE
from arena.server.hosting.settings import Settings
from tests import patient_http
from tests.end_to_end.deploy.proxy import DEPLOY, nginx
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tools.harness.ports import free_port
from tools.harness.running import Arena
from tools.harness.waiting import eventually

UNIT = DEPLOY / "gin-arena.service"
PROGRAM = "/opt/gin-arena/bin/arena"


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    """The arena, and a browser that reaches it through the proxy."""
    folder, port, unit = tmp_path_factory.mktemp("service"), free_port(), ConfigParser()
    unit.read(UNIT)
    line = unit["Service"]["ExecStart"].replace("/var/lib/gin-arena", str(folder / "data"))
    program, command, *flags = shlex.split(line)
    assert (program, command) == (PROGRAM, "serve")
    settings = {"web_tls": "false", "site_url": f"https://127.0.0.1:{port}", "house_bots": "false"}
    with (
        Arena(folder, *flags, "--trust-uploads", public_address="127.0.0.1", **settings) as arena,
        nginx(folder, port, arena.settings["web_port"]) as browser,
        browser() as site,
    ):
        signed_in = site.post("/sign-in", data={"token": arena.add_member("Ada")})
        assert "Secure" in signed_in.headers["set-cookie"]
        yield arena, site


def test_systemd_accepts_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("This system has no systemd.")
    (copy := tmp_path / UNIT.name).write_text(UNIT.read_text().replace(PROGRAM, sys.executable))
    done = subprocess.run(["systemd-analyze", "verify", copy], capture_output=True, text=True)
    assert done.returncode == 0 and UNIT.name not in done.stdout + done.stderr, done


def test_only_the_encrypted_port_is_open_to_other_machines(proxied):
    arena, _ = proxied
    listening = [c.laddr for c in arena.part("api").net_connections() if c.status == "LISTEN"]
    hosts = {address.port: address.ip for address in listening}
    assert hosts[arena.settings["web_port"]] == "127.0.0.1"
    assert hosts[arena.settings["port"]] in ("0.0.0.0", "::") and arena.address.trust


def test_an_unencrypted_site_is_opened_to_others_only_when_asked():
    with pytest.raises(ArenaError, match="ARENA_WEB_HOST"):
        Settings(host="0.0.0.0", web_tls=False).site_host()
    assert Settings(host="0.0.0.0", web_tls=False, web_host="10.0.0.5").site_host() == "10.0.0.5"
    assert Settings(host="0.0.0.0").site_host() == "0.0.0.0"


def test_newcomers_install_from_the_proxy_and_check_its_certificate(proxied):
    arena, site = proxied
    install = f'pip install "{arena.web}/gin_arena-'
    assert install in unescape(site.get("/start").text)
    # This is how a proxy looks when the site does not believe its headers.
    headers = {"Host": site.base_url.netloc, "Authorization": f"Bearer {arena.token}"}
    own = f"http://127.0.0.1:{arena.settings['web_port']}/start"
    assert install in unescape(patient_http.get(own, headers=headers).text)


def test_the_limit_on_an_upload_is_the_arenas_own(proxied):
    arena, site = proxied

    def upload(size):
        source = b"from arena.sdk import Bot\nclass Big(Bot): pass\n#"
        files = {"file": ("big.py", source + random.Random(1).randbytes(size // 2).hex().encode())}
        return site.post("/account/upload", data={"name": "big"}, files=files)

    assert upload(2 << 20).status_code < 400
    assert [version["number"] for version in arena.json("bots", "big")["versions"]] == [1]
    refused = upload(LARGEST_ARCHIVE + (1 << 20))
    assert refused.status_code == 413 and "An upload may be 32 MB at most." in refused.text


def test_each_visitor_has_a_limit_of_their_own(store, tmp_path):  # noqa: F811
    class Counting:
        admit = (counted := []).append

    with (
        serving(store, public=True, throttle=Counting) as (site, _),
        nginx(tmp_path, free_port(), httpx.URL(site).port) as browser,
    ):
        for visitor in "127.0.0.2", "127.0.0.3":
            with browser(visitor) as theirs:
                theirs.get("/sign-in", headers={"X-Forwarded-For": "192.0.2.1"}).raise_for_status()
    assert Counting.counted == ["127.0.0.2", "127.0.0.3"]


def test_it_stops_cleanly_and_backs_itself_up(proxied):
    arena, site = proxied
    arena.stop()  # with SIGTERM to the first process alone, as KillMode=mixed sends it
    assert arena.process.returncode == 0
    arena.start()
    made = eventually(lambda: arena.status().last_backup.seconds)
    assert "The last daily backup was made at " in arena.run("status").stdout
    metric = re.search(r"^arena_last_backup\S+ (.*)", site.get("/metrics").text, re.MULTILINE)
    assert float(metric[1]) == made
    assert len(list(arena.data.glob("backups/daily-*.backup"))) == 1
