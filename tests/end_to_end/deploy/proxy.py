"""deploy/nginx.conf in a real nginx, on loopback."""

import os
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from arena.server.hosting.tls import _generate
from tests import patient_http
from tools.harness.waiting import eventually

DEPLOY = Path(__file__).parents[3] / "deploy"
_LETS_ENCRYPT = "/etc/letsencrypt/live/arena.example.edu"


@contextmanager
def nginx(folder, port, web_port):
    """Gives a function that makes a browser, which trusts only the proxy's certificate."""
    if not (program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("nginx is not installed.")
    (pem := folder / "proxy.pem").write_bytes(_generate("localhost"))
    sample = (DEPLOY / "nginx.conf").read_text()
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8080": f"127.0.0.1:{web_port}",
        f"{_LETS_ENCRYPT}/fullchain.pem": str(pem),
        f"{_LETS_ENCRYPT}/privkey.pem": str(pem),
    }.items():
        assert theirs in sample
        sample = sample.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {scratch}\n{sample} }}"
    )

    def browser(local_address="127.0.0.1"):
        trusting, url = ssl.create_default_context(cafile=pem), f"https://127.0.0.1:{port}"
        transport = httpx.HTTPTransport(verify=trusting, local_address=local_address)
        headers = {"Accept": "text/html", "Origin": url}
        return patient_http.Client(base_url=url, headers=headers, transport=transport)

    def listens():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually(listens)
            yield browser
        finally:
            process.terminate()
