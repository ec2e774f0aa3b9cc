"""Cassandra's Python driver."""

from collections import namedtuple
from datetime import datetime
from decimal import Decimal

import pytest
from cassandra import AlreadyExists, InvalidRequest, Unauthorized
from cassandra.concurrent import execute_concurrent_with_args
from cassandra.cqlengine import columns, connection, management
from cassandra.cqlengine.models import Model
from cassandra.cqlengine.query import BatchQuery, LWTException
from cassandra.protocol import SyntaxException
from cassandra.query import UNSET_VALUE


def test_finds_the_cluster(cluster, session):
    (host,) = cluster.metadata.all_hosts()
    assert (cluster.protocol_version, host.is_up, host.datacenter) == (5, True, "datacenter1")
    assert host.release_version.startswith("5.0.")
    assert cluster.metadata.get_replicas("py", b"any key") == [host]
    assert cluster.metadata.keyspaces["system_virtual_schema"].virtual
    assert "columns" in cluster.metadata.keyspaces["system_schema"].tables


def test_follows_the_schema(cluster, session):
    created = session.execute(
        'CREATE TABLE "Trips" (a int, b text, at timestamp, who text STATIC, stops list<text>,'
        " PRIMARY KEY ((a, b), at)) WITH CLUSTERING ORDER BY (at DESC) AND default_time_to_live = 60"
    )
    assert created.response_future.is_schema_agreed
    session.execute('CREATE INDEX by_stop ON "Trips" (stops)')
    table = cluster.metadata.keyspaces["py"].tables["Trips"]
    assert [column.name for column in table.partition_key] == ["a", "b"]
    assert table.columns["at"].is_reversed
    assert table.columns["who"].is_static
    assert table.options["default_time_to_live"] == 60
    assert table.indexes["by_stop"].index_options == {"target": "values(stops)"}

    dump = table.export_as_string()
    session.execute('DROP TABLE "Trips"')
    assert "Trips" not in cluster.metadata.keyspaces["py"].tables
    for statement in dump.split(";")[:-1]:
        session.execute(statement)
    assert cluster.metadata.keyspaces["py"].tables["Trips"].export_as_string() == dump


def test_prepares_and_pages(session):
    session.execute("CREATE TABLE pages (k int, c int, v text, PRIMARY KEY (k, c))")
    insert = session.prepare("INSERT INTO pages (c, k, v) VALUES (?, ?, ?)")
    assert insert.routing_key_indexes == [1]
    execute_concurrent_with_args(session, insert, [(c, 1, str(c)) for c in range(25)])
    session.execute(insert, (0, 1, UNSET_VALUE))
    session.execute(insert, (1, 1, None))

    select = session.prepare("SELECT * FROM pages WHERE k = :k")
    select.fetch_size = 10
    first = session.execute(select, {"k": 1})
    assert [row.v for row in first.current_rows[:3]] == ["0", None, "2"]
    assert [row.c for row in session.execute(select, {"k": 1}, paging_state=first.paging_state)] == list(range(10, 25))

    session.execute("ALTER TABLE pages ADD w int")
    assert session.execute(select, {"k": 1}).one() == (1, 0, "0", None)


def test_maps_user_types(cluster, session):
    Price = namedtuple("Price", "amount since")
    session.execute("CREATE TYPE price (amount decimal, since timestamp)")
    session.execute("CREATE TABLE goods (k int PRIMARY KEY, now price, past list<frozen<price>>)")
    cluster.register_user_type("py", "price", Price)
    price = Price(Decimal("9.90"), datetime(2020, 2, 29))
    session.execute(session.prepare("INSERT INTO goods (k, now, past) VALUES (1, ?, ?)"), (price, [price]))
    session.execute("UPDATE goods SET now.amount = %s WHERE k = 1", [Decimal(5)])
    assert session.execute("SELECT now, past FROM goods").one() == (price._replace(amount=5), [price])


def test_object_mapper(cluster, session, monkeypatch):
    class Book(Model):
        __keyspace__ = "py"
        author = columns.Text(partition_key=True)
        year = columns.Integer(primary_key=True, clustering_order="DESC")
        title = columns.Text()
        tags = columns.Set(columns.Text)

    monkeypatch.setenv("CQLENG_ALLOW_SCHEMA_MANAGEMENT", "1")
    # The mapper changes how its session gives rows.
    connection.register_connection("books", session=cluster.connect(), default=True)
    for _ in range(2):
        management.sync_table(Book)
    with BatchQuery() as batch:
        Book.batch(batch).create(author="Austen", year=1813, title="Pride and Prejudice", tags={"novel"})
        Book.batch(batch).create(author="Austen", year=1815, title="Emma")
    assert [book.year for book in Book.objects(author="Austen")] == [1815, 1813]
    Book.objects(author="Austen", year=1813).update(tags__add={"read"})
    assert Book.get(author="Austen", year=1813).tags == {"novel", "read"}
    with pytest.raises(LWTException) as refused:
        Book.if_not_exists().create(author="Austen", year=1815, title="Other")
    assert refused.value.existing["title"] == "Emma"
    Book.get(author="Austen", year=1815).delete()
    assert Book.objects(author="Austen").count() == 1


def test_traces(session):
    session.execute("CREATE TABLE traced (k int PRIMARY KEY)")
    trace = session.execute("SELECT * FROM traced WHERE k = 1", trace=True).get_query_trace()
    assert trace.request_type == "Execute CQL3 query"
    assert trace.events


@pytest.mark.parametrize(
    ("error", "statement"),
    [
        (SyntaxException, "SELECT FROM"),
        (InvalidRequest, "SELECT * FROM missing"),
        (AlreadyExists, "CREATE KEYSPACE py WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"),
        (Unauthorized, "DROP TABLE system.local"),
    ],
)
def test_tells_errors(session, error, statement):
    with pytest.raises(error):
        session.execute(statement)
