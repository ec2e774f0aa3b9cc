import os
from datetime import datetime, timedelta, timezone

import pytest
from pynamodb.attributes import (
    ListAttribute,
    MapAttribute,
    NumberAttribute,
    TTLAttribute,
    UnicodeAttribute,
    UnicodeSetAttribute,
    UTCDateTimeAttribute,
    VersionAttribute,
)
from pynamodb.connection import Connection
from pynamodb.exceptions import PutError, TableDoesNotExist, TransactWriteError, UpdateError
from pynamodb.indexes import AllProjection, GlobalSecondaryIndex, LocalSecondaryIndex
from pynamodb.models import Model
from pynamodb.transactions import TransactGet, TransactWrite

ENDPOINT = os.environ["DYNAMODB_ENDPOINT"]


class ByYear(GlobalSecondaryIndex):
    class Meta:
        projection = AllProjection()

    discovered = NumberAttribute(hash_key=True)
    moon = UnicodeAttribute(range_key=True)


class BySize(LocalSecondaryIndex):
    class Meta:
        projection = AllProjection()

    planet = UnicodeAttribute(hash_key=True)
    radius_km = NumberAttribute(range_key=True)


class Visit(MapAttribute):
    probe = UnicodeAttribute()
    at = UTCDateTimeAttribute()


class Moon(Model):
    class Meta:
        table_name = "pynamodb-moons"
        host = ENDPOINT
        billing_mode = "PAY_PER_REQUEST"

    planet = UnicodeAttribute(hash_key=True)
    moon = UnicodeAttribute(range_key=True)
    radius_km = NumberAttribute()
    orbit_days = NumberAttribute()
    discovered = NumberAttribute(null=True)
    features = UnicodeSetAttribute(null=True)
    visits = ListAttribute(of=Visit, default=list)
    expires = TTLAttribute(null=True)
    version = VersionAttribute()

    by_year = ByYear()
    by_size = BySize()


def names(found):
    return [moon.moon for moon in found]


def get(name):
    return Moon.get("Saturn", name, consistent_read=True)


@pytest.fixture(autouse=True)
def table(moons):
    Moon.create_table(wait=True)
    with Moon.batch_write() as batch:
        for moon in moons:
            batch.save(Moon(**{name: v if isinstance(v, str) else float(v) for name, v in moon.items()}))
    yield
    Moon.delete_table(wait=True)


def test_scan_pages_give_every_item_once(moons):
    scanned = [(moon.moon, moon.orbit_days) for moon in Moon.scan(page_size=5, consistent_read=True)]
    assert sorted(scanned) == sorted((moon["moon"], float(moon["orbit_days"])) for moon in moons)


def test_query_resumes_from_its_last_key():
    first = Moon.query("Uranus", limit=2, consistent_read=True)
    assert names(first) == ["Ariel", "Miranda"]
    rest = Moon.query("Uranus", last_evaluated_key=first.last_evaluated_key, page_size=1, consistent_read=True)
    assert names(rest) == ["Oberon", "Titania", "Umbriel"]


def test_count_and_batch_get():
    assert Moon.count("Saturn", Moon.moon.startswith("T"), consistent_read=True) == 2
    found = Moon.batch_get([("Mars", "Phobos"), ("Earth", "Moon"), ("Venus", "Neith")], consistent_read=True)
    assert sorted(names(found)) == ["Moon", "Phobos"]


def test_indexes(eventually):
    large = Moon.by_size.query("Jupiter", Moon.radius_km > 1600, page_size=2, consistent_read=True)
    assert names(large) == ["Io", "Callisto", "Ganymede"]
    eventually(
        lambda: names(Moon.by_year.query(1610, filter_condition=Moon.orbit_days < 10, page_size=1)),
        ["Europa", "Ganymede", "Io"],
    )


def test_conditional_update_applies_once():
    landed = datetime(2005, 1, 14, 11, 38, tzinfo=timezone.utc)
    titan = get("Titan")

    def land():
        titan.update(
            actions=[
                Moon.visits.set(Moon.visits.append([Visit(probe="Huygens", at=landed)])),
                Moon.features.add({"lakes", "dunes"}),
                Moon.expires.set(timedelta(days=1)),
            ],
            condition=Moon.features.does_not_exist(),
        )

    land()
    with pytest.raises(UpdateError) as failure:
        land()
    assert failure.value.cause_response_code == "ConditionalCheckFailedException"

    stored = get("Titan")
    assert [(visit.probe, visit.at) for visit in stored.visits] == [("Huygens", landed)]
    assert (stored.features, stored.expires) == ({"lakes", "dunes"}, titan.expires)


def test_stale_version_is_refused():
    winner, loser = get("Titan"), get("Titan")
    winner.radius_km, loser.radius_km = 2576, 1
    winner.save()
    with pytest.raises(PutError) as failure:
        loser.save()
    assert failure.value.cause_response_code == "ConditionalCheckFailedException"
    loser.refresh(consistent_read=True)
    assert (loser.radius_km, loser.version) == (2576, 1)


def test_transaction_is_all_or_nothing():
    connection, rhea = Connection(host=ENDPOINT), get("Rhea")

    def absorb_rhea():
        with TransactWrite(connection=connection) as transaction:
            transaction.delete(rhea, condition=Moon.moon.exists())
            transaction.update(get("Titan"), actions=[Moon.radius_km.add(22)])

    absorb_rhea()
    with pytest.raises(TransactWriteError) as failure:
        absorb_rhea()
    assert [reason and reason.code for reason in failure.value.cancellation_reasons] == ["ConditionalCheckFailed", None]

    with TransactGet(connection=connection) as transaction:
        titan, gone = (transaction.get(Moon, "Saturn", name) for name in ("Titan", "Rhea"))
    assert titan.get().radius_km == 2597
    with pytest.raises(Moon.DoesNotExist):
        gone.get()


def test_what_is_missing_has_its_own_error():
    class Absent(Model):
        class Meta:
            table_name = "pynamodb-absent"
            host = ENDPOINT

        id = UnicodeAttribute(hash_key=True)

    with pytest.raises(Moon.DoesNotExist):
        get("Themis")
    with pytest.raises(TableDoesNotExist):
        Absent.describe_table()
