"""Runs each program under examples/, in the clear and over TLS with a token."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from run import PATIENCE, claim_host, cluster

EXAMPLES = Path(__file__).resolve().parents[4] / "examples"
HENGE = Path(os.environ["HENGE"])
PRINTED = "Heel Stone is 4.7 m high\n"

COMMANDS = {
    "go": [str(Path(os.environ["GOROOT"], "bin", "go")), "run", "."],
    "python": ["env", "PYTHONPATH=gen", ".venv/bin/python", "example.py"],
    "typescript": ["node", "out/example.js"],
    "java": ["java", "--class-path", "target/example:target/client:target/dependency/*", "Example"],
}

pytestmark = pytest.mark.parametrize("language", COMMANDS)


def run_example(language: str, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
    command, cwd, env = COMMANDS[language], EXAMPLES / language, os.environ | env
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=PATIENCE, check=False)


def check_writes_and_reads(language: str, env: dict[str, str]) -> None:
    ran = run_example(language, env)
    assert (ran.returncode, ran.stdout) == (0, PRINTED), ran.stderr
    get = [str(HENGE), "get", f"stones_{language}", "name=Heel Stone", "--json"]
    assert json.loads(subprocess.check_output(get, env=os.environ | env)) == {"name": "Heel Stone", "height": 4.7}


@pytest.fixture(scope="module")
def secured(tmp_path_factory: pytest.TempPathFactory) -> Iterator[dict[str, str]]:
    """Gives the environment of the administrator of a cluster that has secrets."""
    scratch = tmp_path_factory.mktemp("secured")
    secrets = scratch / "henge-secrets"
    with claim_host() as host:
        subprocess.run([HENGE, "init", "--hosts", host], cwd=scratch, check=True)
        words = shlex.split((secrets / "admin.env").read_text(), comments=True)
        admin = dict(word.split("=", 1) for word in words if "=" in word)
        with cluster(HENGE, host, scratch, dict(os.environ)):
            yield {
                "HENGE_ADDR": f"{host}:7400",
                "HENGE_CA": str(secrets / "ca.crt"),
                "HENGE_TOKEN": admin["HENGE_TOKEN"],
            }


def test_runs_twice_in_the_clear(language: str) -> None:
    for _ in range(2):
        check_writes_and_reads(language, {})


def test_logs_in_over_tls(language: str, secured: dict[str, str]) -> None:
    check_writes_and_reads(language, secured)


def test_fails_with_a_wrong_token(language: str, secured: dict[str, str]) -> None:
    ran = run_example(language, secured | {"HENGE_TOKEN": "wrong"})
    assert ran.returncode != 0
    assert "unauthenticated" in ran.stderr.lower()
