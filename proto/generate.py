"""Write the Python code for proto/ into the packages. With --check, fail if it would change."""

import os
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from grpc_tools import protoc

PROTO = Path(__file__).parent
ROOT = PROTO.parent


def generate(out: Path) -> None:
    # protoc finds the mypy plugins on PATH, beside this interpreter.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    outputs = [f"--{kind}_out={out}" for kind in ("python", "grpc_python")]
    outputs += [f"--{kind}_out=quiet:{out}" for kind in ("mypy", "mypy_grpc")]
    includes = [f"-I{PROTO}", f"-I{files('grpc_tools') / '_proto'}"]
    sources = sorted(str(path) for path in PROTO.rglob("*.proto"))
    if protoc.main(["protoc", *includes, *outputs, *sources]):
        sys.exit(1)


def generated_in(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/v1/*_pb2*.py*")}


def check() -> None:
    with TemporaryDirectory() as fresh:
        generate(Path(fresh))
        stale = generated_in(Path(fresh)).items() ^ generated_in(ROOT).items()
    if stale:
        names = sorted({str(path) for path, _ in stale})
        sys.exit(f"Run `make proto`; these are out of date: {', '.join(names)}")


if __name__ == "__main__":
    check() if sys.argv[1:] == ["--check"] else generate(ROOT)
