package importer_test

import (
	"context"
	"encoding/csv"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/cmd/henge/internal/exporter"
	"github.com/hengedb/henge/cmd/henge/internal/importer"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
	_ "github.com/hengedb/henge/test/seeded"
)

var awkwardText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	`\`, `\n`, "\n", "\r\n", "\r", `"`, "'", ",", ";", "|", "\t", " ", "=", "+", "-", "@", "＝",
	"1", "007", "5.0", "e", "true", "null", "id", "[", "{", "é", "\ufeff",
}), 0, 3), func(parts []string) string { return strings.Join(parts, "") })

// drawTable fills an open table with what CSV can hold: columns that are each of one kind.
func drawTable(t *rapid.T) *memory {
	texts := map[value.Kind]*rapid.Generator[string]{
		value.Text:    awkwardText,
		value.Number:  rapid.SampledFrom([]string{"0", "-5", "1.5", "1e50", "-1e-50"}),
		value.Boolean: rapid.SampledFrom([]string{"true", "false"}),
	}
	kinds := rapid.SampledFrom([]value.Kind{value.Text, value.Text, value.Number, value.Boolean})
	names := awkwardText.Filter(func(name string) bool { return name != "" && name != "id" })
	columns := rapid.MapOfN(names, kinds, 0, 3).Draw(t, "columns")
	keyKind := rapid.SampledFrom([]value.Kind{value.Text, value.Number}).Draw(t, "key kind")

	db := declared(t, true, "id:"+keyKind.String())
	for i := range rapid.IntRange(1, 4).Draw(t, "rows") {
		key := strconv.Itoa(i)
		if keyKind == value.Text {
			key = awkwardText.Filter(func(text string) bool { return text != "" }).Draw(t, "key")
		}
		row := tabledef.Row{}
		row["id"], _ = value.Parse(keyKind, key)
		for _, name := range slices.Sorted(maps.Keys(columns)) {
			if rapid.IntRange(0, 3).Draw(t, "present") > 0 {
				row[name], _ = value.Parse(columns[name], texts[columns[name]].Draw(t, "cell"))
			}
		}
		_, err := db.Put(context.Background(), &hengev1.PutRequest{Row: row.Proto()})
		require.NoError(t, err)
	}
	return db
}

func TestEveryFormatRoundTripsTwice(t *testing.T) {
	for _, format := range []exporter.Format{exporter.CSV, exporter.JSONLines, exporter.Typed} {
		t.Run(string(format), rapid.MakeCheck(func(t *rapid.T) {
			original := drawTable(t)
			file := original.export(t, format)

			created := &memory{}
			created.mustLoad(t, file, importer.Options{})
			require.Equal(t, original.rows, created.rows, file)
			require.Equal(t, file, created.export(t, format))

			existing := &memory{table: rapid.SampledFrom([]*tabledef.Table{original.table, created.table}).Draw(t, "existing")}
			existing.mustLoad(t, file, importer.Options{})
			require.Equal(t, original.rows, existing.rows, file)
		}))
	}
}

func TestNoCSVCellIsAFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records, err := csv.NewReader(strings.NewReader(drawTable(t).export(t, exporter.CSV))).ReadAll()
		require.NoError(t, err)
		for _, cell := range slices.Concat(records...) {
			if !rowjson.IsNumber(cell) {
				require.NotRegexp(t, `^([\t\r\n]|\s*[-=+@＝])`, cell)
			}
		}
	})
}
