import os
import subprocess

import pytest
from cassandra.cluster import Cluster


@pytest.fixture(scope="session")
def cluster():
    with Cluster([os.environ["CQLSH_HOST"]]) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def session(cluster):
    """With one replica, the clients' default level of ONE reads what was written."""
    session = cluster.connect()
    session.execute("CREATE KEYSPACE py WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 1}")
    session.set_keyspace("py")
    return session


@pytest.fixture(scope="session")
def run():
    """Returns what a command prints. It must succeed."""

    def run(*command, text=None):
        done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def cqlsh(session, run, tmp_path, monkeypatch):
    """Runs statements in a directory of the test's own, where COPY also leaves the rows that failed."""
    monkeypatch.chdir(tmp_path)
    return lambda statements: run("cqlsh", "--keyspace", session.keyspace, text=statements + "\n")
