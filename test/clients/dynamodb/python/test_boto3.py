import os
from decimal import Decimal
from operator import itemgetter

import boto3
import pytest
from boto3.dynamodb.conditions import Attr, Key
from boto3.dynamodb.types import Binary
from botocore.exceptions import ClientError

ENDPOINT = os.environ["DYNAMODB_ENDPOINT"]
TITAN = {"planet": "Saturn", "moon": "Titan"}
RHEA = {"planet": "Saturn", "moon": "Rhea"}

dynamodb = boto3.resource("dynamodb", endpoint_url=ENDPOINT)
# A resource's client takes and returns Python's values.
client = dynamodb.meta.client
streams = boto3.client("dynamodbstreams", endpoint_url=ENDPOINT)


def key_schema(partition, sort):
    return [{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": sort, "KeyType": "RANGE"}]


def index(name, partition, sort, projection):
    return {"IndexName": name, "KeySchema": key_schema(partition, sort), "Projection": {"ProjectionType": projection}}


def names(items):
    return [item["moon"] for item in items]


def get(table, key):
    return table.get_item(Key=key, ConsistentRead=True).get("Item")


@pytest.fixture
def table(request, moons):
    types = {"planet": "S", "moon": "S", "radius_km": "N", "discovered": "N"}
    table = dynamodb.create_table(
        TableName=f"boto3-{request.node.name}",
        AttributeDefinitions=[{"AttributeName": name, "AttributeType": kind} for name, kind in types.items()],
        KeySchema=key_schema("planet", "moon"),
        LocalSecondaryIndexes=[index("by-size", "planet", "radius_km", "ALL")],
        GlobalSecondaryIndexes=[index("by-year", "discovered", "moon", "KEYS_ONLY")],
        StreamSpecification={"StreamEnabled": True, "StreamViewType": "NEW_AND_OLD_IMAGES"},
        BillingMode="PAY_PER_REQUEST",
    )
    client.get_waiter("table_exists").wait(TableName=table.name)
    with table.batch_writer() as batch:
        for moon in moons:
            batch.put_item(Item=moon)
    yield table
    table.delete()
    table.wait_until_not_exists()


def test_table_is_described_and_listed(table):
    table.reload()
    assert table.table_status == "ACTIVE"
    assert table.key_schema == key_schema("planet", "moon")
    assert [(i["IndexName"], i["IndexStatus"]) for i in table.global_secondary_indexes] == [("by-year", "ACTIVE")]
    assert table.name in [listed.name for listed in dynamodb.tables.page_size(1)]


def test_every_type_reads_back(table):
    item = TITAN | {
        "mass_kg": Decimal("1.3452000000000000000000000000000000001E+23"),
        "photo": Binary(b"\x00\xff"),
        "hazy": True,
        "rings": None,
        "lakes": {"Kraken", "Ligeia"},
        "flybys": {1980, 1981},
        "frames": {Binary(b"a"), Binary(b"b")},
        "air": {"gases": ["N₂", {"CH₄": Decimal("0.05")}], "note": ""},
    }
    table.put_item(Item=item)
    assert get(table, TITAN) == item


def test_parallel_scan_pages_give_every_item_once(table, moons):
    items = []
    for segment in range(3):
        pages = client.get_paginator("scan").paginate(
            TableName=table.name,
            ConsistentRead=True,
            Segment=segment,
            TotalSegments=3,
            PaginationConfig={"PageSize": 4},
        )
        items += pages.search("Items[]")
    assert sorted(items, key=itemgetter("moon")) == sorted(moons, key=itemgetter("moon"))


def test_paginator_follows_pages_of_a_megabyte(table):
    specks = [f"speck-{number:03}" for number in range(60)]
    with table.batch_writer() as batch:
        for speck in specks:
            batch.put_item(Item={"planet": "Pluto", "moon": speck, "survey": "x" * 25_000})
    pages = client.get_paginator("query").paginate(
        TableName=table.name, KeyConditionExpression=Key("planet").eq("Pluto"), ConsistentRead=True
    )
    first, second = (names(page["Items"]) for page in pages)
    assert first + second == specks


def test_local_index_sorts_and_filters(table):
    page = table.query(
        IndexName="by-size",
        KeyConditionExpression=Key("planet").eq("Saturn") & Key("radius_km").gt(550),
        FilterExpression=Attr("orbit_days").lt(20),
        ScanIndexForward=False,
        ConsistentRead=True,
    )
    assert (names(page["Items"]), page["ScannedCount"]) == (["Titan", "Rhea", "Dione"], 4)


def test_global_index_holds_only_keys(table, eventually):
    eventually(
        lambda: table.query(IndexName="by-year", KeyConditionExpression=Key("discovered").eq(1877))["Items"],
        [{"planet": "Mars", "moon": moon, "discovered": 1877} for moon in ("Deimos", "Phobos")],
    )


def test_batch_get_leaves_out_missing_items(table):
    keys = [TITAN, RHEA, {"planet": "Venus", "moon": "Neith"}]
    reply = dynamodb.batch_get_item(RequestItems={table.name: {"Keys": keys, "ConsistentRead": True}})
    assert (sorted(names(reply["Responses"][table.name])), reply["UnprocessedKeys"]) == (["Rhea", "Titan"], {})


def test_conditional_update_applies_once(table):
    def land():
        return table.update_item(
            Key=TITAN,
            UpdateExpression="SET lander = :lander ADD visits :one",
            ConditionExpression=Attr("lander").not_exists(),
            ExpressionAttributeValues={":lander": "Huygens", ":one": 1},
            ReturnValues="UPDATED_NEW",
            ReturnValuesOnConditionCheckFailure="ALL_OLD",
        )

    assert land()["Attributes"] == {"lander": "Huygens", "visits": 1}
    with pytest.raises(client.exceptions.ConditionalCheckFailedException) as failure:
        land()
    assert failure.value.response["Item"]["visits"] == {"N": "1"}


def test_transaction_is_all_or_nothing(table):
    def absorb_rhea():
        grow = {"UpdateExpression": "ADD radius_km :km", "ExpressionAttributeValues": {":km": 22}}
        client.transact_write_items(
            TransactItems=[
                {"Update": {"TableName": table.name, "Key": TITAN, **grow}},
                {"Delete": {"TableName": table.name, "Key": RHEA, "ConditionExpression": "attribute_exists(moon)"}},
            ]
        )

    absorb_rhea()
    with pytest.raises(client.exceptions.TransactionCanceledException) as failure:
        absorb_rhea()
    assert [reason["Code"] for reason in failure.value.response["CancellationReasons"]] == [
        "None",
        "ConditionalCheckFailed",
    ]
    gets = [{"Get": {"TableName": table.name, "Key": key}} for key in (TITAN, RHEA)]
    titan, rhea = client.transact_get_items(TransactItems=gets)["Responses"]
    assert (titan["Item"]["radius_km"], rhea) == (2597, {})


def test_partiql(table):
    insert = f"""INSERT INTO "{table.name}" VALUE {{'planet': 'Neptune', 'moon': ?, 'radius_km': ?}}"""
    client.execute_statement(Statement=insert, Parameters=["Nereid", 170])
    with pytest.raises(client.exceptions.DuplicateItemException):
        client.execute_statement(Statement=insert, Parameters=["Nereid", 1])

    where = "WHERE planet = 'Neptune' AND moon = ?"
    client.execute_transaction(
        TransactStatements=[
            {"Statement": f'UPDATE "{table.name}" SET radius_km = radius_km + 1 {where}', "Parameters": ["Triton"]},
            {"Statement": f'DELETE FROM "{table.name}" {where}', "Parameters": ["Proteus"]},
        ]
    )
    select = f'SELECT moon, radius_km FROM "{table.name}" WHERE planet = ?'
    assert client.execute_statement(Statement=select, Parameters=["Neptune"], ConsistentRead=True)["Items"] == [
        {"moon": "Nereid", "radius_km": 170},
        {"moon": "Triton", "radius_km": 1354},
    ]


def test_stream_has_an_items_changes_in_order(table, eventually):
    table.put_item(Item=TITAN | {"radius_km": 2576})
    table.delete_item(Key=TITAN)

    def changes():
        arn = table.latest_stream_arn
        for shard in streams.describe_stream(StreamArn=arn)["StreamDescription"]["Shards"]:
            start = streams.get_shard_iterator(
                StreamArn=arn, ShardId=shard["ShardId"], ShardIteratorType="TRIM_HORIZON"
            )
            for record in streams.get_records(ShardIterator=start["ShardIterator"])["Records"]:
                change = record["dynamodb"]
                if change["Keys"]["moon"] == {"S": "Titan"}:
                    old, new = (change.get(image, {}).get("radius_km") for image in ("OldImage", "NewImage"))
                    yield record["eventName"], old, new

    before, after = {"N": "2575"}, {"N": "2576"}
    eventually(lambda: list(changes()), [("INSERT", None, before), ("MODIFY", before, after), ("REMOVE", after, None)])


def test_errors_have_their_types(table):
    with pytest.raises(client.exceptions.ResourceNotFoundException):
        get(dynamodb.Table("boto3-absent"), TITAN)
    with pytest.raises(client.exceptions.ResourceInUseException):
        dynamodb.create_table(
            TableName=table.name,
            AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in TITAN],
            KeySchema=table.key_schema,
            BillingMode="PAY_PER_REQUEST",
        )
    with pytest.raises(ClientError) as failure:
        get(table, {"planet": "Saturn"})
    assert failure.value.response["Error"]["Code"] == "ValidationException"
