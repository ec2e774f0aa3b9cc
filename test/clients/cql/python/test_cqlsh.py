"""cqlsh, as a script would use it."""

import csv
import os
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import pytest


def test_describes_a_keyspace_that_loads_again(cqlsh):
    dump = cqlsh("""
        CREATE KEYSPACE cqlsh WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
        CREATE TYPE cqlsh.point (x int, y int);
        CREATE TABLE cqlsh."Places" (name text PRIMARY KEY, at frozen<point>, kind text) WITH comment = 'it''s; here';
        CREATE INDEX ON cqlsh."Places" (kind);
        DESCRIBE KEYSPACE cqlsh;""")
    assert 'CREATE TABLE cqlsh."Places" (' in dump
    assert cqlsh(f"DROP KEYSPACE cqlsh; {dump} DESCRIBE cqlsh;") == dump


def test_lists_and_traces(cqlsh):
    printed = cqlsh("""
        CREATE TABLE listed (k int PRIMARY KEY, v text);
        INSERT INTO listed (k, v) VALUES (1, 'the value');
        SHOW VERSION;
        DESCRIBE CLUSTER;
        DESCRIBE KEYSPACES;
        DESCRIBE TABLES;
        TRACING ON;
        SELECT * FROM listed;""")
    for wanted in "Cassandra 5.0.", "Murmur3Partitioner", "system_schema", "listed", "the value", "Request complete":
        assert wanted in printed


@pytest.fixture
def weather(tmp_path):
    """The real file, or four years of made-up days in its form."""
    if "WEATHER_CSV" in os.environ:
        return Path(os.environ["WEATHER_CSV"])
    lines, chance = ["location,date,precipitation,temp_max,temp_min,wind,weather"], random.Random(1)
    for location in "Seattle", "New York":
        for day in range(1461):
            figures = ",".join(f"{chance.uniform(0, 30):.1f}" for _ in range(4))
            lines.append(f"{location},{date(2012, 1, 1) + timedelta(day)},{figures},{chance.choice(['sun', 'rain'])}")
    path = tmp_path / "weather.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


def days_in(path):
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    return ", ".join(header), sorted((place, day, *map(float, figures), sky) for place, day, *figures, sky in rows)


def scan_by_token_range(session, table, key, columns):
    """Reads each of the driver's ranges on its own. The one that wraps is read in two parts."""
    ring = [token.value for token in session.cluster.metadata.token_map.ring]
    select = f"SELECT {columns} FROM {table} WHERE "
    between = session.prepare(select + f"token({key}) > ? AND token({key}) <= ?")
    scans = [between.bind(bounds) for bounds in pairwise(ring)]
    scans.append(session.prepare(select + f"token({key}) > ?").bind(ring[-1:]))
    scans.append(session.prepare(select + f"token({key}) <= ?").bind(ring[:1]))
    for scan in scans:
        scan.fetch_size = 500
    with ThreadPoolExecutor(8) as pool:
        return [row for rows in pool.map(lambda scan: list(session.execute(scan)), scans) for row in rows]


def test_copies_the_weather(cqlsh, session, weather):
    columns, days = days_in(weather)
    assert len(days) == 2922
    cqlsh(f"""
        CREATE TABLE weather (location text, date date, precipitation double, temp_max double, temp_min double,
            wind double, weather text, PRIMARY KEY (location, date));
        COPY weather ({columns}) FROM '{weather}' WITH HEADER = true;
        COPY weather ({columns}) TO 'out.csv' WITH HEADER = true;""")
    assert days_in(Path("out.csv")) == (columns, days)
    scanned = scan_by_token_range(session, "weather", "location", columns)
    assert sorted((place, str(day), *rest) for place, day, *rest in scanned) == days
