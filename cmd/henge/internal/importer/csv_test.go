package importer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hengedb/henge/cmd/henge/internal/exporter"
	"github.com/hengedb/henge/cmd/henge/internal/importer"
)

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const clean = "id,city,size\n1,Köln,5.0\n2,Oslo,\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	require.NoError(t, err)

	for name, file := range map[string]string{
		"clean":                  clean,
		"byte-order mark":        "\ufeff" + clean,
		"UTF-16 with tabs":       utf16,
		"CRLF":                   strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                     strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end":       strings.TrimSpace(clean),
		"semicolons":             strings.ReplaceAll(clean, ",", ";"),
		"bars":                   strings.ReplaceAll(clean, ",", "|"),
		"spaces after commas":    strings.ReplaceAll(clean, ",", ", "),
		"empty rows":             "\n,,\nid,city,size\n\n1,Köln,5.0\n  \n2,Oslo,\n,,\n\n",
		"empty last column":      strings.ReplaceAll(clean, "\n", ",\n"),
		"title":                  "Cities, by size\n\n" + clean,
		"details that name id":   "id,4711\nexported,today\n" + clean,
		"separator for Excel":    "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"key in capitals":        strings.Replace(clean, "id", "ID", 1),
		"padded names":           "id ,city ,size \n1,Köln, 5.0 \n2,Oslo, \n",
		"everything quoted":      `"id","city","size"` + "\n" + `"1","Köln","5.0"` + "\n" + `"2","Oslo",""`,
		"all data quoted":        "id,city,size\n" + `"1","Köln","5.0"` + "\n" + `"2","Oslo",""`,
		"all but numbers quoted": `"id","city","size"` + "\n" + `1,"Köln",5.0` + "\n" + `2,"Oslo",""`,
	} {
		t.Run(name, func(t *testing.T) {
			db := &memory{}
			db.mustLoad(t, file, importer.Options{})
			require.Equal(t, "id,city,size\n1,Köln,5\n2,Oslo,\n", db.export(t, exporter.CSV))
			require.Equal(t, []string{`{"id":1,"city":"Köln","size":5}`, `{"id":2,"city":"Oslo"}`}, db.lines(t))
		})
	}
}

func TestInferenceNeverChangesAValue(t *testing.T) {
	for _, text := range []string{"007", "+1", `"1,234"`, "1234567890123456789012345678901234567891", "1e999", ".5", "5.", "0x10", "NaN", "TRUE", "null", "'71", "１２"} {
		db := &memory{}
		db.mustLoad(t, "id,v\n1,12\n2,"+text+"\n", importer.Options{})
		require.Equal(t, []string{`{"id":1,"v":"12"}`, `{"id":2,"v":"` + strings.Trim(text, `"`) + `"}`}, db.lines(t))
	}

	db := &memory{}
	db.mustLoad(t, "id,n,b,mixed,none\n1,-5.0,true,1,\n2,12345678901234567890123456789012345678,false,true,\n", importer.Options{})
	require.Equal(t, []string{
		`{"id":1,"n":-5,"b":true,"mixed":"1"}`,
		`{"id":2,"n":12345678901234567890123456789012345678,"b":false,"mixed":"true"}`,
	}, db.lines(t))
}

func TestLateOddKeyMakesTheColumnText(t *testing.T) {
	db := &memory{}
	o := db.mustLoad(t, numberedRows(3000)+"02134,x\n", importer.Options{})
	require.EqualValues(t, 3001, o.Written)
	require.Equal(t, "text", o.Created.GetColumns()[0].GetType())
	require.Equal(t, []string{`column "id" is text, not number, because line 3002 has "02134"`}, o.notes)
}

func TestAPointThatMayMarkThousandsIsRefused(t *testing.T) {
	for _, witness := range []string{"0,5", "12,50 €", "12,5%", "0,125", "1.234,567", "1.234.567"} {
		o := (&memory{}).load("id;km;x\n1;84;"+witness+"\n2;1.737;\n", importer.Options{})
		require.ErrorContains(t, o.err, `line 3 has "1.737" in column "km", whose point may mark thousands, since line 2 has "`+witness+`"`)
		require.Zero(t, o.Written)
	}
	for _, clear := range []string{"id;km;days\n1;1.737;27.32\n", "id;km;host\n1;1.737;192.168.100.200\n", "id;km;fee\n1;1.737;$1,200\n", "id;km;ids\n1;1.737;2,3\n2;0.5;4\n", "id,km,ids\n1,1.737,\"2,3\"\n"} {
		db := &memory{}
		db.mustLoad(t, clear, importer.Options{})
		require.Contains(t, db.lines(t)[0], `"km":1.737`)
	}
}

func TestSurprisesAreNoted(t *testing.T) {
	for file, note := range map[string]string{
		"id;v\n1;12,5\n":       `column "v" is text, not number, because line 2 has "12,5"`,
		"id,v\n1,5 kg\n":       `line 2 has "5 kg"`,
		"id,v\n1,5\n2,n/a\n":   `column "v" is text, not number, because line 3 has "n/a"`,
		"id,v\n1,a\n2, b \n":   `column "v" keeps the spaces around its values, such as " b " on line 3`,
		"Report\nid,v\n1,2\n":  "the header is on line 2",
		"id,v\n1,5\n2,\"6\"\n": `line 3 has "6" in quotes`,
	} {
		o := (&memory{}).mustLoad(t, file, importer.Options{})
		require.Len(t, o.notes, 1, file)
		require.Contains(t, o.notes[0], note)
	}
}

func TestSortColumn(t *testing.T) {
	db := &memory{}
	o := db.load("id,day,v\n1,31/01/2024,5\nTotal,,about 5\n", importer.Options{Sort: []string{"day"}})
	requireRejections(t, o, "line 3: ")
	require.Equal(t, []string{`{"id":1,"day":"31/01/2024","v":5}`}, db.lines(t), "a rejected row has no say in the types")
	require.Contains(t, o.notes[0], "will not sort by time")
}

func TestTrimAndNoQuotes(t *testing.T) {
	db := &memory{}
	db.mustLoad(t, "id\tv\n1\t \"Weird Al\" Live \n2\t\"open\n", importer.Options{Format: importer.TSV, Trim: true, NoQuotes: true})
	require.Equal(t, []string{`{"id":1,"v":"\"Weird Al\" Live"}`, `{"id":2,"v":"\"open"}`}, db.lines(t))
}

func TestBadCSVRowsAreRejectedByLine(t *testing.T) {
	db := &memory{}
	o := db.load("id,v\r\n1,\"a\r\nb\"\r\nshort\r\n2,x,y\r\n,x\r\n3,\"a\"b\r\n4,caf\xe9\r\n1e0,again\r\n5,fine\r\n", importer.Options{})
	require.NoError(t, o.err)
	requireRejections(t, o, "line 4: the row has only 1", "line 5: the row has 3 cells", `line 6: the key column "id" has no value`,
		"line 7: a cell goes on after its closing quote", "line 8: the text is not UTF-8", `line 9: duplicate key: line 2 already has id="1"`)
	require.Equal(t, []string{`{"id":1,"v":"a\r\nb"}`, `{"id":5,"v":"fine"}`}, db.lines(t))
}

func TestCSVTakesDeclaredTypes(t *testing.T) {
	db := declared(t, false, "id:text", "n:int", "day:date", "at:timestamp", "ok:boolean", "tags:set<text>")
	o := db.load(`id,n,Day,at,ok,tags
1,"7",2024-01-31,2024-01-31 10:00:00+01:00,TRUE,"[""b"",""a""]"
2,007,,,,
3,1.5,,,,
4,,45322,,,
5,,20240131,,,
6,,01/02/2024,,,
7,,,1706691600,,
`, importer.Options{})
	requireRejections(t, o, `line 3: column "n": "007" would lose`, "line 4: column \"n\": 1.5 is not whole",
		`line 5: column "day"`, `line 6: column "day"`, `line 7: column "day"`, `line 8: column "at"`)
	require.Equal(t, []string{`{"id":"1","n":7,"day":"2024-01-31","at":"2024-01-31T09:00:00Z","ok":true,"tags":["a","b"]}`}, db.lines(t))

	require.ErrorContains(t, db.load("id,extra\n9,x\n", importer.Options{}).err, `line 1: table t has no column "extra"`)
}
