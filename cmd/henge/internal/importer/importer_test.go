package importer_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/cmd/henge/internal/importer"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

func numberedRows(count int) string {
	var file strings.Builder
	file.WriteString("id,v\n")
	for i := range count {
		fmt.Fprintf(&file, "%d,x\n", i)
	}
	return file.String()
}

func requireRejections(t *testing.T, o outcome, starts ...string) {
	t.Helper()
	require.NoError(t, o.err)
	require.Len(t, o.rejections, len(starts), o.rejections)
	require.EqualValues(t, len(starts), o.Rejected)
	for i, start := range starts {
		require.True(t, strings.HasPrefix(o.rejections[i], start), "%q does not start with %q", o.rejections[i], start)
	}
}

func TestBrokenFileChangesNothing(t *testing.T) {
	for file, message := range map[string]string{
		"":                              "the file has no rows",
		"[]":                            "the file has no rows",
		"id,v\n":                        `no row has a value for the key column "id"`,
		"no,v\n1,2\n":                   `names the key column "id"; line 1 has "no", "v"`,
		"id,v,v\n1,2,3\n":               `names the column "v" twice`,
		",id\n0,a\n":                    "column 1, which has no name",
		"id,v\n1,a\n2,\"b\n3,c\n":       "line 3: a quote opens here and never closes",
		"id,v\n1,\"a\n2,b\n3,\"c\"\n":   "line 2: a quote opens here, and the next quote, on line 4",
		"i\x00d\x00\n\x001\x00":         "line 1 is not UTF-8 text",
		"\x28\xb5\x2f\xfd\x00":          "line 1 is not UTF-8 text",
		"\x1f\x8b\x08\x00":              "the gzip data is cut short",
		"[{\"id\":1},\n{\"id\":2":       "line 2: the JSON value that starts here never ends",
		"[{\"id\":1},\n":                "line 2: the file ends before its JSON array does",
		"[{\"id\":1}\n{\"id\":2}]":      "line 2: expected a comma",
		"[{\"id\":1}] more":             `followed by "more"`,
		"[{\"id\":\"1},\n{\"id\":2}]":   "line 1: a JSON string is not closed",
		`{"data":[{"id":1}]}`:           `no row has a value for the key column "id"; line 1 has "data"`,
		`{'id':1}`:                      "no row of the file can be read; line 1: not valid JSON",
		`{"henge_typed":2,"table":{}} `: "version 2 of the typed format",
	} {
		db := &memory{}
		require.ErrorContains(t, db.load(file, importer.Options{}).err, message, file)
		require.Nil(t, db.table, file)
	}
}

func TestKeyOptions(t *testing.T) {
	for _, file := range []string{"a;b\n1;2\n", `{"a":1,"b":2}`} {
		require.ErrorContains(t, (&memory{}).load(file, importer.Options{Key: []string{}}).err, `--key, and --sort if you like, among the file's columns: "a", "b"`)
	}
	db := declared(t, true, "id:number")
	require.ErrorContains(t, db.load("id,v\n1,2\n", importer.Options{Key: []string{"v"}}).err, `exists with the key "id"`)
	require.EqualValues(t, 1, db.mustLoad(t, "id,v\n1,2\n", importer.Options{Key: []string{}}).Written)
	require.Equal(t, []string{"the file has no rows"}, db.mustLoad(t, "", importer.Options{}).notes)
}

func TestJSONLayouts(t *testing.T) {
	for _, file := range []string{
		"{\"id\":1,\"v\":\"]}\\\"\"}\n{\"id\":2}",
		"\ufeff\r\n{\"id\":1,\"v\":\"]}\\\"\"}\r\n  \r\n{\"id\":2}\r\n",
		"{\n  \"id\": 1,\n  \"v\": \"]}\\\"\"\n}\n{\n  \"id\": 2\n}\n",
		`[{"id":1,"v":"]}\""},{"id":2}]`,
		"[\n {\"id\": 1.0, \"v\": \"]}\\\"\"},\n {\"id\": 2},\n]\n",
	} {
		db := &memory{}
		db.mustLoad(t, file, importer.Options{})
		require.Equal(t, []string{`{"id":1,"v":"]}\""}`, `{"id":2}`}, db.lines(t))
	}
}

func TestBadJSONRowsAreRejectedByLine(t *testing.T) {
	db := &memory{}
	o := db.load(strings.Join([]string{
		`{"id":200,"exact":9007199254740993,"long":0.1234567890123456789012345678901234567891}`,
		`{"id":2e2}`,
		`{"id":"3"}`,
		`{"id":4,"v":NaN}`,
		`{"id":5,"v":"unclosed`,
		`{"id":6,"id":7}`,
		`{"id":8,"v":"\ud83d"}`,
		`{"id":null}`,
		`[9]`,
		`{"id":10,"v":` + strings.Repeat("[", 33) + strings.Repeat("]", 33) + `}`,
		`{"id":11,"v":"` + strings.Repeat("x", limits.RowBytes) + `"}`,
		`{"id":12,"v":"\ud83d\ude00 \\ud83d"}`,
	}, "\n"), importer.Options{})
	requireRejections(t, o, "line 2: duplicate key: line 1", `line 3: column "id": expected number`, "line 4: not valid JSON", "line 5: not valid JSON",
		`line 6: column "id" appears twice`, `line 7: \ud83d is half`, `line 8: the key column "id" has no value`, "line 9: a row is a JSON object",
		`line 10: column "v": a value nests`, "line 11: the row is too large")
	require.Equal(t, []string{
		`{"id":12,"v":"😀 \\ud83d"}`,
		`{"id":200,"exact":9007199254740993,"long":0.1234567890123456789012345678901234567891}`,
	}, db.lines(t))

	requireRejections(t, (&memory{}).load(`[{"id":1},5,{"id":1}]`, importer.Options{}),
		"line 1 (item 2): a row is a JSON object", "line 1 (item 3): duplicate key: line 1 (item 1)")
}

func TestLastRowWinsEvenIfEarlierPutsAreSlow(t *testing.T) {
	var file strings.Builder
	file.WriteString("id,v\n")
	for i := range 1000 {
		fmt.Fprintf(&file, "%d,%d\n", i%2, i)
	}
	db := &memory{beforePut: func(row tabledef.Row) error {
		if !strings.HasPrefix(row["v"].String(), "99") {
			for range 20 {
				runtime.Gosched()
			}
		}
		return nil
	}}
	o := db.mustLoad(t, file.String(), importer.Options{LastWins: true})
	require.Equal(t, []string{`{"id":0,"v":998}`, `{"id":1,"v":999}`}, db.lines(t))
	require.EqualValues(t, 1000, o.Written)
	require.EqualValues(t, 998, o.Replaced)
}

func TestRefusedRowIsRejectedButAnOutageStops(t *testing.T) {
	db := &memory{beforePut: func(row tabledef.Row) error {
		switch row["id"].String() {
		case "1":
			return fault.New(fault.LimitExceeded, "too long")
		case "10":
			return fault.New(fault.NotEnoughReplicas, "1 of 2 replicas answered")
		}
		return nil
	}}
	o := db.load(numberedRows(5000), importer.Options{})
	require.ErrorContains(t, o.err, "stopped at line 12")
	require.Equal(t, []string{"line 3: too long"}, o.rejections)
	require.EqualValues(t, len(db.rows), o.Written)
	require.Less(t, len(db.rows), 1000)
}

func TestPipeOfManyKeysLeavesNoTemporaryFiles(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	// The keys are long, so that the later ones are kept on disk.
	pipe := bytes.NewBufferString("id\n")
	for i := range 1002 {
		fmt.Fprintf(pipe, "%08000d\n", min(i, 1000))
	}
	var rejection string
	result, err := importer.Run(context.Background(), &memory{}, pipe, importer.Options{
		Key: []string{"id"},
		OnRejection: func(at rowfile.Position, cause error) {
			rejection = fmt.Sprint(at, cause)
			spilled, _ := os.ReadDir(scratch)
			require.NotEmpty(t, spilled)
		},
	})
	require.NoError(t, err)
	require.EqualValues(t, 1001, result.Written)
	require.Contains(t, rejection, "line 1003 duplicate key: line 1002")
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	require.Empty(t, left)
}
