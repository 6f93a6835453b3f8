"""Write the Python code for proto/ into the packages, or into the folder given."""

import os
import sys
from importlib.resources import files
from pathlib import Path

from grpc_tools import protoc

PROTO = Path(__file__).parent


def generate(out: Path) -> int:
    # protoc finds the mypy plugins on PATH, beside this interpreter.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    outputs = [f"--{kind}_out={out}" for kind in ("python", "grpc_python")]
    outputs += [f"--{kind}_out=quiet:{out}" for kind in ("mypy", "mypy_grpc")]
    includes = [f"-I{PROTO}", f"-I{files('grpc_tools') / '_proto'}"]
    sources = sorted(str(path) for path in PROTO.rglob("*.proto"))
    return int(protoc.main(["protoc", *includes, *outputs, *sources]))


if __name__ == "__main__":
    sys.exit(generate(Path(sys.argv[1]) if len(sys.argv) > 1 else PROTO.parent))
