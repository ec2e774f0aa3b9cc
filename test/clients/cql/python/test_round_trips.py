"""Exporting a table and importing it, twice, changes no value."""

import os

import pytest

TEXTS = ["back\\slash", "ends\\", "new\nline", "not a \\n", 'say "hi"', "it's", "a,b", "", None, "null", "=1+1", "é😀"]


def fill(session, table):
    insert = session.prepare(f"INSERT INTO {table} (k, v) VALUES (?, ?)")
    for row in enumerate(TEXTS):
        session.execute(insert, row)


def rows_of(session, table):
    return [row[0] for row in session.execute(f"SELECT JSON * FROM {table}")]


@pytest.fixture(scope="module")
def tables(session):
    session.execute("CREATE TYPE note (words text, marks frozen<list<int>>)")
    session.execute("""
        CREATE TABLE kinds (k int PRIMARY KEY, v text, loose note, whole frozen<note>, notes map<text, frozen<note>>,
            shape vector<float, 2>, pair tuple<int, text>, plain ascii, big varint, exact decimal, raw blob,
            took duration, day date, clock time, at timestamp, id timeuuid, host inet,
            tags set<text>, runs list<int>)""")
    fill(session, "kinds")
    update = session.prepare("UPDATE kinds SET loose = ?, whole = ?, notes = ?, pair = ? WHERE k = ?")
    for k, text in enumerate(TEXTS):
        session.execute(update, [(text, [1]), (text, None), {text or "": (text, [])}, (None, text), k])
    session.execute("""
        UPDATE kinds SET shape = [0.1, -2], plain = 'a', big = 123456789012345678901234567890, exact = 1.50,
            raw = 0x00ff, took = 1mo2d3ns, day = '1969-07-20', clock = '20:17:40.000000001',
            at = '2020-02-29 12:00:00.123Z', id = 50554d6e-29bb-11e5-b345-feff819cdc9f,
            host = '::1', tags = {'', 'a'}, runs = [2, 1, 2] WHERE k = 0""")
    session.execute("CREATE TABLE tallies (k int PRIMARY KEY, up counter, down counter)")
    session.execute("UPDATE tallies SET up = up + 9007199254740993, down = down - 3 WHERE k = 1")
    session.execute("UPDATE tallies SET up = up + 0 WHERE k = 2")


@pytest.mark.usefixtures("tables")
@pytest.mark.parametrize("table", ["kinds", "tallies"])
@pytest.mark.parametrize("form", ["typed", "jsonl", "csv"])
def test_henge(session, run, table, form):
    def henge(*arguments, text=None):
        return run(os.environ["HENGE"], *arguments, "--keyspace", "py", "--format", form, text=text)

    source = table
    for copy in f"{table}_{form}_1", f"{table}_{form}_2":
        if form != "typed":  # Only that carries the table's definition.
            create = session.execute(f"DESCRIBE TABLE {table}").one().create_statement
            session.execute(create.replace(table, copy, 1))
        henge("import", copy, "-", text=henge("export", source))
        assert rows_of(session, copy) == rows_of(session, table)
        source = copy


def test_cqlsh(session, cqlsh):
    """COPY TO escapes backslashes and newlines, and COPY FROM does not undo that, with Cassandra too."""
    session.execute("CREATE TABLE texts (k int PRIMARY KEY, v text)")
    fill(session, "texts")
    file = "'texts.csv' WITH NULL = '<null>'"
    cqlsh(f"COPY texts TO {file}; TRUNCATE texts; COPY texts FROM {file};\n" * 2)

    def escaped(text):
        return text and text.replace("\\", "\\\\").replace("\n", "\\n")

    assert [v for _, v in sorted(session.execute("SELECT k, v FROM texts"))] == [escaped(escaped(t)) for t in TEXTS]
