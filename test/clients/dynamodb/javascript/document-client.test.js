import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { env } from "node:process";
import { afterEach, beforeEach, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

import {
  ConditionalCheckFailedException,
  DynamoDB,
  ResourceNotFoundException,
  TransactionCanceledException,
  waitUntilTableExists,
  waitUntilTableNotExists,
} from "@aws-sdk/client-dynamodb";
import { DynamoDBStreams } from "@aws-sdk/client-dynamodb-streams";
import { DynamoDBDocument, paginateQuery, paginateScan } from "@aws-sdk/lib-dynamodb";

const endpoint = env.DYNAMODB_ENDPOINT;
assert.ok(endpoint, "DYNAMODB_ENDPOINT is not set");
const client = new DynamoDB({ endpoint });
const documents = DynamoDBDocument.from(client, { marshallOptions: { removeUndefinedValues: true } });
const streams = new DynamoDBStreams({ endpoint });

const TableName = "javascript-moons";
const titan = { planet: "Saturn", moon: "Titan" };
const rhea = { planet: "Saturn", moon: "Rhea" };

const moons = readFileSync(env.MOONS_CSV, "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => {
    const [planet, moon, radius, orbit, year] = line.split(",");
    return { planet, moon, radius: Number(radius), orbit: Number(orbit), ...(year && { discovered: Number(year) }) };
  });

const names = (items) => items.map((item) => item.moon);
const byName = (items) => items.toSorted((a, b) => a.moon.localeCompare(b.moon));
const keySchema = (partition, sort) => [
  { AttributeName: partition, KeyType: "HASH" },
  { AttributeName: sort, KeyType: "RANGE" },
];

async function itemsOf(pages) {
  const items = [];
  for await (const page of pages) items.push(...page.Items);
  return items;
}

// Repeats a read that may lag, until it gives what is wanted.
async function eventually(read, wanted) {
  const deadline = Date.now() + 60_000;
  let got;
  while (!isDeepStrictEqual((got = await read()), wanted) && Date.now() < deadline) await setTimeout(50);
  assert.deepEqual(got, wanted);
}

beforeEach(async () => {
  await client.createTable({
    TableName,
    AttributeDefinitions: [
      { AttributeName: "planet", AttributeType: "S" },
      { AttributeName: "moon", AttributeType: "S" },
      { AttributeName: "discovered", AttributeType: "N" },
    ],
    KeySchema: keySchema("planet", "moon"),
    GlobalSecondaryIndexes: [
      {
        IndexName: "by-year",
        KeySchema: keySchema("discovered", "moon"),
        Projection: { ProjectionType: "INCLUDE", NonKeyAttributes: ["radius"] },
      },
    ],
    StreamSpecification: { StreamEnabled: true, StreamViewType: "NEW_IMAGE" },
    BillingMode: "PAY_PER_REQUEST",
  });
  await waitUntilTableExists({ client, maxWaitTime: 60 }, { TableName });
  const requests = moons.map((Item) => ({ PutRequest: { Item } }));
  const { UnprocessedItems } = await documents.batchWrite({ RequestItems: { [TableName]: requests } });
  assert.deepEqual(UnprocessedItems, {});
});

afterEach(async () => {
  await client.deleteTable({ TableName });
  await waitUntilTableNotExists({ client, maxWaitTime: 60 }, { TableName });
});

test("every type reads back", async () => {
  const Item = {
    ...titan,
    massKg: 134_520_000_000_000_000_000_001n,
    photo: Uint8Array.of(0, 255),
    hazy: true,
    rings: null,
    lakes: new Set(["Kraken", "Ligeia"]),
    flybys: new Set([1980, 1981]),
    air: { gases: ["N₂", { "CH₄": 0.05 }], note: "" },
  };
  await documents.put({ TableName, Item });
  assert.deepEqual((await documents.get({ TableName, Key: titan, ConsistentRead: true })).Item, Item);
});

test("a scan's pages give every item once", async () => {
  const pages = paginateScan({ client: documents, pageSize: 5 }, { TableName, ConsistentRead: true });
  assert.deepEqual(byName(await itemsOf(pages)), byName(moons));
});

test("a global index pages, and holds what it projects", async () => {
  const query = () =>
    paginateQuery(
      { client: documents, pageSize: 1 },
      {
        TableName,
        IndexName: "by-year",
        KeyConditionExpression: "discovered = :year",
        ExpressionAttributeValues: { ":year": 1877 },
        ScanIndexForward: false,
      },
    );
  await eventually(
    () => itemsOf(query()),
    [
      { planet: "Mars", moon: "Phobos", discovered: 1877, radius: 11 },
      { planet: "Mars", moon: "Deimos", discovered: 1877, radius: 6 },
    ],
  );
});

test("a batch get leaves out missing items", async () => {
  const Keys = [titan, rhea, { planet: "Venus", moon: "Neith" }];
  const { Responses } = await documents.batchGet({ RequestItems: { [TableName]: { Keys, ConsistentRead: true } } });
  assert.deepEqual(names(Responses[TableName]).sort(), ["Rhea", "Titan"]);
});

test("a conditional update applies once", async () => {
  const land = () =>
    documents.update({
      TableName,
      Key: titan,
      UpdateExpression: "SET landers = list_append(if_not_exists(landers, :none), :new)",
      ConditionExpression: "NOT contains(landers, :name)",
      ExpressionAttributeValues: { ":none": [], ":new": ["Huygens"], ":name": "Huygens" },
      ReturnValues: "UPDATED_NEW",
    });
  assert.deepEqual((await land()).Attributes, { landers: ["Huygens"] });
  await assert.rejects(land, ConditionalCheckFailedException);
});

test("a transaction is all or nothing", async () => {
  const absorbRhea = () =>
    documents.transactWrite({
      TransactItems: [
        { Update: { TableName, Key: titan, UpdateExpression: "ADD radius :km", ExpressionAttributeValues: { ":km": 22 } } },
        { Delete: { TableName, Key: rhea, ConditionExpression: "attribute_exists(moon)" } },
      ],
    });
  await absorbRhea();
  await assert.rejects(absorbRhea, (error) => {
    assert.ok(error instanceof TransactionCanceledException);
    assert.deepEqual(
      error.CancellationReasons.map((reason) => reason.Code),
      ["None", "ConditionalCheckFailed"],
    );
    return true;
  });
  const { Responses } = await documents.transactGet({
    TransactItems: [titan, rhea].map((Key) => ({ Get: { TableName, Key } })),
  });
  assert.deepEqual(
    Responses.map(({ Item }) => Item?.radius),
    [2597, undefined],
  );
});

test("PartiQL runs a batch, and pages a select", async () => {
  const { Responses } = await documents.batchExecuteStatement({
    Statements: ["Nereid", "Triton"].map((moon) => ({
      Statement: `INSERT INTO "${TableName}" VALUE {'planet': ?, 'moon': ?}`,
      Parameters: ["Neptune", moon],
    })),
  });
  assert.deepEqual(
    Responses.map((response) => response.Error?.Code),
    [undefined, "DuplicateItem"],
  );

  const select = { Statement: `SELECT moon FROM "${TableName}" WHERE planet = ?`, Parameters: ["Neptune"], Limit: 2 };
  const first = await documents.executeStatement({ ...select, ConsistentRead: true });
  const second = await documents.executeStatement({ ...select, ConsistentRead: true, NextToken: first.NextToken });
  assert.deepEqual([names(first.Items), names(second.Items)], [["Nereid", "Proteus"], ["Triton"]]);
});

test("the stream has an item's changes in order", async () => {
  await documents.put({ TableName, Item: { ...titan, radius: 2576 } });
  await documents.delete({ TableName, Key: titan });
  const [{ StreamArn }] = (await streams.listStreams({ TableName })).Streams;

  async function changes() {
    const records = [];
    for (const { ShardId } of (await streams.describeStream({ StreamArn })).StreamDescription.Shards) {
      const { ShardIterator } = await streams.getShardIterator({ StreamArn, ShardId, ShardIteratorType: "TRIM_HORIZON" });
      records.push(...(await streams.getRecords({ ShardIterator })).Records);
    }
    return records
      .filter(({ dynamodb }) => dynamodb.Keys.moon.S === "Titan")
      .map(({ eventName, dynamodb }) => [eventName, dynamodb.NewImage?.radius.N]);
  }
  await eventually(changes, [
    ["INSERT", "2575"],
    ["MODIFY", "2576"],
    ["REMOVE", undefined],
  ]);
});

test("errors have their types", async () => {
  await assert.rejects(documents.get({ TableName: "javascript-absent", Key: titan }), ResourceNotFoundException);
  await assert.rejects(documents.get({ TableName, Key: { planet: "Saturn" } }), (error) => {
    assert.deepEqual([error.name, error.$metadata.httpStatusCode], ["ValidationException", 400]);
    assert.ok(error.$metadata.requestId);
    return true;
  });
});
