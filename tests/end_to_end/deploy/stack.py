"""deploy/compose.yaml, run from a copy of the repository with images that need no registry."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from uuid import uuid4
from zipfile import ZIP_STORED, ZipFile

from tools.harness import command
from tools.harness.ports import free_port

_TOP = Path(__file__).parents[3]
_COPIED = ("arena", "referee", "sample_bots", "tools", "deploy", "docs")
_C_LIBRARIES = re.compile("ziglang/lib/(libc/(?!darwin/)|libcxx|libtsan)")  # macOS links one always


def compose_command():
    has_plugin = not subprocess.run(
        ["docker", "compose", "version"], capture_output=True
    ).returncode
    return ["docker", "compose"] if has_plugin else ["docker-compose"]


class Stack:
    """Use it in a `with`, which removes all that Compose made. Its ports are on loopback only."""

    def __init__(self, folder: Path, base_image: str, engine):
        self.folder, self.name, self._base = folder, f"arena-test-{uuid4().hex[:8]}", base_image
        self._engine, self._label = engine, f"gin-{self.name}"
        self._deploy = folder / "repository/deploy"
        self._tool = compose_command()
        self.port, self.referee_port, self.web_port = free_port(), free_port(), free_port()

    def __enter__(self):
        self._copy_repository()
        self._download_wheels()
        settings = {
            "public_address": "127.0.0.1",
            "publish_on": "127.0.0.1",
            "port": self.port,
            "referee_port": self.referee_port,
            "web_port": self.web_port,
            "image": self.name,
            **dict.fromkeys(("base_image", "redis_image"), self._stand_in()),
            **{f"{kind}_image": self._base for kind in ("python", "node", "java")},
        }
        (self._deploy / ".env").write_text(f"COMPOSE_PROJECT_NAME={self.name}\n")
        self.set(**settings)
        return self

    def __exit__(self, failure, *_):
        if failure:
            print(self.compose("logs", "--no-color", "--tail", "40"))
        self.compose("down", "--volumes", "--timeout", "5")
        ours = {"label": self._label}
        for left in self._engine.containers.list(all=True, filters=ours):  # by a failed build
            left.remove(force=True)
        self._engine.images.prune(ours | {"dangling": False})

    def set(self, **settings):
        with (self._deploy / ".env").open("a") as file:
            file.writelines(f"ARENA_{name.upper()}={value}\n" for name, value in settings.items())

    def compose(self, *arguments):
        clean = command.environment(self.folder)
        clean = {name: value for name, value in clean.items() if not name.startswith("COMPOSE_")}
        return _run(*self._tool, *arguments, cwd=self._deploy, env=clean)

    def containers(self, *labels):
        ours = f"com.docker.compose.project={self.name}"
        return self._engine.containers.list(filters={"label": [ours, *labels]})

    def inside(self, service, *words):
        """What a command prints in a service's container; `compose exec` takes far longer."""
        [container] = self.containers(f"com.docker.compose.service={service}")
        code, output = container.exec_run(words, stderr=False)
        assert code == 0, output
        return output.decode()

    def _stand_in(self):
        """For the public Python and Redis images. What is built on it inherits its label."""
        name = f"{self.name}-base"
        own_data = ["install", "-d", "-o", "redis", "-g", "redis", "/data"]
        container = self._engine.containers.run(
            self._base, own_data, labels=[self._label], network_mode="none", detach=True
        )
        assert container.wait()["StatusCode"] == 0
        container.commit(name)
        container.remove()
        return name

    def _copy_repository(self):
        own = shutil.ignore_patterns("__pycache__", "wheels", "config")
        for name in _COPIED:
            shutil.copytree(_TOP / name, self._deploy.parent / name, ignore=own)
        for name in ("pyproject.toml", "constraints.txt", "README.md", "CHANGELOG.md"):
            shutil.copy(_TOP / name, self._deploy.parent)
        shutil.copy(_TOP / ".dockerignore", self._deploy.parent)

    def _download_wheels(self):
        project = tomllib.loads((_TOP / "pyproject.toml").read_text())
        wanted = project["project"]["dependencies"] + project["build-system"]["requires"]
        wanted.append("async-timeout")  # redis needs it before Python 3.11.3, as in Debian 12
        python = _run("docker", "run", "--rm", "--network=none", self._base, "python", "-V")
        wheels, constraints = self._deploy / "wheels", _TOP / "constraints.txt"
        download = (sys.executable, "-m", "pip", "download", "--dest", wheels)
        for_image = ("--only-binary=:all:", "--python-version", python.split()[1])
        _run(*download, *for_image, "--constraint", constraints, *wanted)
        [zig] = wheels.glob("ziglang-*")
        _strip_c_libraries(zig)


def _strip_c_libraries(zig):
    """The kernel uses none, and unpacking their 18,000 files took most of the image's build."""
    whole = zig.rename(zig.with_suffix(".whole"))
    with ZipFile(whole) as source, ZipFile(zig, "w") as stripped:
        for entry in source.infolist():
            if not _C_LIBRARIES.match(entry.filename):
                stripped.writestr(entry, source.read(entry), ZIP_STORED)
    whole.unlink()


def _run(*words, **options):
    options.setdefault("input", "")
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert not done.returncode, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout
