package commands_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDynamoDBItemsMoveInAndOut(t *testing.T) {
	const item = `{"Item":{"pk":{"B":"AP8="},"sk":{"N":"-0.12345678901234567890123456789012345678"},"bs":{"BS":["","AA=="]},"empty":{"S":""},` +
		`"m":{"M":{"S":{"L":[{"NULL":true},{"BOOL":false},{"M":{}},{"L":[]}]}}},"none":{"NULL":true},"ns":{"NS":["-3","8","11"]},"ss":{"SS":["a\n\"\\"]}}}` + "\n"
	s := newShell(t)
	s.run("keyspace create k --mode tunable --ranges 1")
	require.Contains(t, s.pipe(item, "import a - --key pk --sort sk --keyspace k"), "created table a (pk:blob, sk:number)")
	require.Contains(t, s.words("table describe a --keyspace k"), "mode ordered open true")

	packed := s.run("export a --format dynamodb --gzip --keyspace k")
	require.True(t, strings.HasPrefix(packed, "\x1f\x8b"))
	export := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(export, "data"), 0o700))
	for name, content := range map[string]string{
		"manifest-summary.json": `{"itemCount":1}`, "manifest-files.json": `{"itemCount":1,"dataFileS3Key":"data/a.json.gz"}`, "data/a.json.gz": packed,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(export, name), []byte(content), 0o600))
	}
	s.run("import b --key pk --sort sk", export)
	s.pipe(s.run("export b --format dynamodb --gzip"), "import c - --key pk --sort sk")
	require.Equal(t, item, s.run("export c --format dynamodb"))
}

func TestDynamoDBExportTellsWhatItCannotKeep(t *testing.T) {
	s := newShell(t)
	s.run("table create t id:text at:text day:date big:varint zero:double m:map<int,text> --key id --sort at --open")
	big := strings.Repeat("7", 39)
	s.run(`put t id=a at=1 day=2024-01-31 zero=-0.0 m={"1":"one"} big=` + big)
	s.pipe(`{"id":"a","at":"2","wide":"`+strings.Repeat("x", 409_601-len("idaat2wide"))+`"}`, "put t -")
	s.pipe(`{"id":"a","at":"3","wide":"`+strings.Repeat("x", 409_600-len("idaat3wide"))+`"}`, "put t -")
	s.pipe(`{"id":"a","at":"`+strings.Repeat("4", 1025)+`"}`, "put t -")

	var out, errOut strings.Builder
	require.ErrorContains(t, s.execute("", &out, &errOut, "export t --format dynamodb --gzip"), "DynamoDB would refuse some of its items: 2")
	for _, note := range []string{
		`column "day": wrote 1 date value as DynamoDB's S`,
		`column "big": wrote 1 varint value as DynamoDB's S, since N cannot hold`,
		`column "m": wrote 1 map value as DynamoDB's M, with text for keys`,
		`id="a", at="2": it has 409601 bytes`,
		`its key "at" has 1025 bytes`,
	} {
		require.Contains(t, errOut.String(), note)
	}
	require.Contains(t, s.pipe(out.String(), "import copy - --key id --sort at"), "wrote 4 rows")
	require.Contains(t, s.run("export copy"), `{"id":"a","at":"1","big":"`+big+`","day":"2024-01-31","m":{"1":"one"},"zero":"-0"}`)

	s.run("table create compound a:text b:text --key a,b")
	require.NoError(t, s.execute("", &out, &errOut, "export compound --format dynamodb"))
	require.Contains(t, errOut.String(), `a DynamoDB table cannot have the key "a", "b"`)
}
