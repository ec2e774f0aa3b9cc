"""Follows docs/security.md, as a reader would.

One shell runs every `sh` block as it is written, and every `go` block as a program. Each line of a `text` block
must be in what the block before it printed.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from run import claim_host

ROOT = Path(__file__).resolve().parents[4]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
CLIENTS = "henge init", "henge up", "aws dynamodb", "cqlsh", "grpcurl"


@dataclass
class Step:
    commands: str
    output: Path
    wanted: list[str] = field(default_factory=list)


def read_steps(scratch: Path) -> list[Step]:
    steps: list[Step] = []
    for number, (language, text) in enumerate(BLOCK.findall((ROOT / "docs" / "security.md").read_text())):
        if language == "text":
            steps[-1].wanted = text.splitlines()
        elif language in ("sh", "go"):
            commands = text if language == "sh" else build(text, scratch / f"program{number}")
            steps.append(Step(commands, scratch / f"output{number}"))
    return steps


def build(source: str, program: Path) -> str:
    program.with_suffix(".go").write_text(source)
    go = Path(os.environ["GOROOT"]) / "bin" / "go"
    subprocess.run([go, "build", "-o", program, program.with_suffix(".go")], cwd=ROOT, check=True)
    return shlex.quote(str(program)) + "\n"


def environment(host: str) -> dict[str, str]:
    """Leaves out what the page must set itself."""
    unset = "HENGE_ADDR", "CQLSH_HOST", "AWS_REGION", "AWS_DEFAULT_REGION"
    env = {name: value for name, value in os.environ.items() if name not in unset}
    path = [str(Path(env["HENGE"]).parent), str(ROOT / "build" / "tools"), env["PATH"]]
    return env | {"DB_HOST": host, "AWS_ENDPOINT_URL": f"https://{host}:8000", "PATH": os.pathsep.join(path)}


def check(step: Step) -> bool:
    printed = step.output.read_text() if step.output.exists() else ""
    missing = [line for line in step.wanted if " ".join(line.split()) not in " ".join(printed.split())]
    print("FAIL" if missing else "ok  ", step.commands.splitlines()[0])
    if missing:
        print(f"did not print {missing}, but:\n{printed}")
    return not missing


def main() -> None:
    with claim_host() as host, tempfile.TemporaryDirectory(prefix="henge-security") as scratch:
        steps = read_steps(Path(scratch))
        script = "set -euo pipefail\ntrap 'kill $(jobs -p); wait' EXIT\n"
        script += "".join(f"{{\n{step.commands}}} >{shlex.quote(str(step.output))} 2>&1\n" for step in steps)
        if absent := [client for client in CLIENTS if client not in script]:
            sys.exit(f"the page no longer shows {absent}")
        shell = subprocess.run(["bash", "-c", script], cwd=scratch, env=environment(host), input=b"", check=False)
        if shell.returncode:
            last = [step for step in steps if step.output.exists()][-1]
            sys.exit(f"this failed:\n{last.commands}\n{last.output.read_text()}")
        if not all(check(step) for step in steps):
            sys.exit(1)


if __name__ == "__main__":
    main()
