package importer_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/cmd/henge/internal/exporter"
	"github.com/hengedb/henge/cmd/henge/internal/importer"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/test/generate"
)

const (
	firstItem  = `{"id":{"N":"1"},"v":{"SS":["]}"]}}`
	secondItem = `{"id":{"N":"2"}}`
	twoItems   = `{"Item":` + firstItem + "}\n" + `{"Item":` + secondItem + "}\n"
)

func TestDynamoDBLayouts(t *testing.T) {
	for file, format := range map[string]importer.Format{
		twoItems: "",
		"{\n \"Item\": " + firstItem + "\n}\n{\n \"Item\": " + secondItem + "\n}":                                                "",
		`[{"Item":` + firstItem + `},{"Item":` + secondItem + `}]`:                                                               "",
		"{\n \"Items\": [\n" + firstItem + ",\n" + secondItem + "\n ],\n \"Count\": 2,\n \"ConsumedCapacity\": null\n}\n":        "",
		`{"Count":2,"Items":[` + firstItem + "," + secondItem + `],"NextToken":null}`:                                            importer.DynamoDB,
		`{"Items":[],"Count":0,"LastEvaluatedKey":` + secondItem + `}{"Items":[` + firstItem + "," + secondItem + `],"Count":2}`: "",
		firstItem + "\n" + secondItem:            importer.DynamoDB,
		"[" + firstItem + "," + secondItem + "]": importer.DynamoDB,
	} {
		db := &memory{}
		o := db.mustLoad(t, file, importer.Options{Format: format})
		require.Equal(t, twoItems, db.export(t, exporter.DynamoDB), file)
		require.Equal(t, hengev1.Mode_MODE_ORDERED, o.Created.GetMode())
		require.Equal(t, []string{"id"}, db.table.Declared())
	}
}

func TestDoubtfulDynamoDBFileChangesNothing(t *testing.T) {
	for file, message := range map[string]string{
		firstItem:                       "pass --format dynamodb",
		"{broken\n" + firstItem:         "pass --format dynamodb",
		`{"id":{"s":"a"}}`:              "pass --format dynamodb",
		`$ion_1_0 {Item:{id:1.}}`:       "Amazon Ion",
		`{"Item":{"id":{"BOOL":true}}}`: "a DynamoDB key is of type S, N or B",
		`{"Item":{"pk":{"S":"a"}}}`:     `key column "id"; line 1 has "pk"`,
		`{"Metadata":{"WriteTimestampMicros":{"N":"1"}},"Keys":` + secondItem + `}`: "incremental export",
		`{"Items":[],"Count":0,"ScannedCount":0}`:                                   "the file has no rows",
		`{"Items":[` + firstItem + `],"Count":1,"NextToken":"abc"}`:                 "the scan stopped before",
		`{"LastEvaluatedKey":` + secondItem + `,"Items":[` + firstItem + `]}`:       "the scan stopped before",
		`{"Items":[` + firstItem + `],"Count":1`:                                    "cut short",
		`{"Items":[` + firstItem + `],}`:                                            "a comma after its last field",
		`{"Items":[` + firstItem + `],"id":1}`:                                      `no field "id"`,
	} {
		db := &memory{}
		require.ErrorContains(t, db.load(file, importer.Options{}).err, message, file)
		require.Nil(t, db.table, file)
	}
	require.ErrorContains(t, (&memory{}).load(twoItems, importer.Options{Key: []string{"id", "v"}}).err, "one --key and at most one --sort")
}

func TestPlainJSONIsNotTakenForDynamoDBs(t *testing.T) {
	for _, file := range []string{`{"id":1,"Item":{"a":{"S":"x"}}}`, `{"id":1,"Items":[{"a":{"S":"x"}}]}`, `{"id":1,"size":{"S":"3"}}`} {
		db := &memory{}
		require.Empty(t, db.mustLoad(t, file, importer.Options{}).notes)
		require.Equal(t, []string{file}, db.lines(t))
	}
	db := &memory{}
	require.Contains(t, db.mustLoad(t, secondItem, importer.Options{Format: importer.JSON}).notes[0], "reads it as plain JSON")
	require.Equal(t, []string{secondItem}, db.lines(t))
}

func TestAttributeNamedItem(t *testing.T) {
	const wrapped = `{"Item":{"Item":{"S":"a"}}}` + "\n"
	for _, file := range []string{wrapped, `{"Item":{"S":"a"}}`} {
		db := &memory{}
		db.mustLoad(t, file, importer.Options{Key: []string{"Item"}, Format: importer.DynamoDB})
		require.Equal(t, wrapped, db.export(t, exporter.DynamoDB))
	}
}

func TestBadItemsAreRejectedByLine(t *testing.T) {
	var file strings.Builder
	for _, content := range []string{
		`{"N":"` + strings.Repeat("1", 39) + `"}`, `{"N":1}`, `{"SS":[]}`, `{"B":"*"}`, `"plain"`, `{"S":"\ud83d"}`, `{"S":"a"},"v":{"S":"b"}`, `{"S":`,
	} {
		file.WriteString(`{"Item":{"id":{"N":"9"},"v":` + content + "}}\n")
	}
	db := &memory{}
	requireRejections(t, db.load(file.String()+twoItems+`{"Item":{"id":{"S":"3"}}}`, importer.Options{}),
		`line 1: column "v": Attempting to store more than 38`, `line 2: column "v": expected a value in DynamoDB's JSON`,
		`line 3: column "v": An string set`, `line 4: column "v": a binary value is not base64`, `line 5: column "v": expected a value`,
		`line 6: \ud83d is half`, `line 7: column "v" appears twice`, "line 8: not valid JSON", `line 11: column "id": expected number, got text`)
	require.Equal(t, twoItems, db.export(t, exporter.DynamoDB))
}

func holding(t require.TestingT, db *memory, v value.Value) *memory {
	_, err := db.Put(context.Background(), &hengev1.PutRequest{Row: tabledef.Row{"id": value.NewBlob([]byte{1}), "v": v}.Proto()})
	require.NoError(t, err)
	return db
}

func TestItemsRoundTripTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original, created := holding(t, declared(t, true, "id:blob"), generate.Attribute(t, 3)), &memory{}
		file := original.export(t, exporter.DynamoDB)
		created.mustLoad(t, file, importer.Options{})
		require.Equal(t, original.rows, created.rows, file)
		require.Equal(t, file, created.export(t, exporter.DynamoDB))
	})
}

func TestDeclaredColumnGetsBackWhatDynamoDBLacks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		of := generate.Type(t, 2)
		original := holding(t, declared(t, false, "id:blob", "v:"+of.String()), generate.Value(t, of))
		file := original.export(t, exporter.DynamoDB)
		(&memory{}).mustLoad(t, file, importer.Options{})

		existing := &memory{table: original.table}
		existing.mustLoad(t, file, importer.Options{})
		require.Len(t, existing.rows, 1)
		for key, row := range original.rows {
			require.True(t, value.Equal(row["v"], existing.rows[key]["v"]), file)
		}
	})
}
