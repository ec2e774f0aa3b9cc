package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/value"
)

// itemText is a row as the user edits it. The browser never parses it.
type itemText struct {
	JSON string `json:"json"`
	// Typed is set if it names the kind of every value.
	Typed bool `json:"typed"`
}

func (t itemText) decode(table *tabledef.Table) (tabledef.Row, error) {
	if t.Typed {
		return rowjson.Typed.DecodeRow([]byte(t.JSON), table)
	}
	return rowjson.Plain.DecodeRow([]byte(t.JSON), table)
}

func identical(a, b value.Value) bool { return bytes.Equal(a, b) }

// plainText reports false if plain JSON would be read back as anything else, as a set or a blob is that no column declares.
func plainText(table *tabledef.Table, row tabledef.Row) (itemText, bool) {
	var indented bytes.Buffer
	_ = json.Indent(&indented, rowjson.Plain.AppendRow(nil, row, table.Names(row)), "", "  ") // It copies numbers and strings as they are.
	text := itemText{JSON: indented.String()}
	again, err := text.decode(table)
	return text, err == nil && maps.EqualFunc(row, again, identical)
}

// typedText has a line for each column.
func typedText(table *tabledef.Table, row tabledef.Row) itemText {
	var lines [][]byte
	for _, name := range table.Names(row) {
		alone := rowjson.Typed.AppendRow(nil, row, []string{name})
		lines = append(lines, alone[len("{"):len(alone)-len("}\n")])
	}
	return itemText{string(slices.Concat([]byte("{\n  "), bytes.Join(lines, []byte(",\n  ")), []byte("\n}\n"))), true}
}

type conversion struct {
	named
	Text itemText
}

// convertItem turns either form into the other.
func convertItem(ctx context.Context, c *Call, in conversion) (itemText, error) {
	table, err := in.describe(ctx, c)
	if err != nil {
		return itemText{}, err
	}
	row, err := in.Text.decode(table)
	if err != nil {
		return itemText{}, err
	}
	if !in.Text.Typed {
		return typedText(table, row), nil
	}
	text, exact := plainText(table, row)
	if !exact {
		return itemText{}, errors.New("plain JSON cannot say what kind some of these values are, such as a set or a blob in an undeclared attribute")
	}
	return text, nil
}
