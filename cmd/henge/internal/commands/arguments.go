package commands

import (
	"fmt"
	"io"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/cell"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/value"
)

// parseRow reads a row or a key from arguments that are each COLUMN=VALUE, a JSON object in the
// given form, or - for such an object on standard input.
func (c *call) parseRow(table *tabledef.Table, form rowjson.Form, args []string) (tabledef.Row, error) {
	row := tabledef.Row{}
	for _, argument := range args {
		part, err := c.parseArgument(table, form, argument)
		if err != nil {
			return nil, err
		}
		for name, v := range part {
			if _, repeated := row[name]; repeated {
				return nil, fmt.Errorf("column %.80q is given twice", name)
			}
			row[name] = v
		}
	}
	return row, nil
}

func (c *call) parseArgument(table *tabledef.Table, form rowjson.Form, argument string) (tabledef.Row, error) {
	if argument == "-" {
		text, err := io.ReadAll(io.LimitReader(c.in, rowfile.MaxRecordBytes+1))
		if err != nil {
			return nil, err
		}
		if len(text) > rowfile.MaxRecordBytes {
			return nil, rowfile.ErrTooLarge
		}
		return form.DecodeRow(text, table)
	}
	if strings.HasPrefix(strings.TrimSpace(argument), "{") {
		return form.DecodeRow([]byte(argument), table)
	}
	name, v, err := parseAssignment(argument, table)
	return tabledef.Row{name: v}, err
}

func parseAssignment(assignment string, table *tabledef.Table) (string, value.Value, error) {
	name, text, found := strings.Cut(assignment, "=")
	if !found {
		return "", nil, fmt.Errorf("%.80q is not COLUMN=VALUE; quote a value that has spaces", assignment)
	}
	t, err := table.TypeOf(name)
	if err != nil {
		return "", nil, err
	}
	v, err := parseValue(t, text)
	if err != nil {
		return "", nil, tabledef.InColumn(name, err)
	}
	return name, v, nil
}

// parseValue reads text as the type. Where that is any, it is JSON if it looks like JSON.
func parseValue(t value.Type, text string) (value.Value, error) {
	switch {
	case t.Kind != value.Any:
		return cell.Parse(t, text)
	case text == "null", strings.IndexAny(text, `"[{`) == 0:
		v, err := rowjson.Plain.Decode([]byte(text), t)
		if err != nil {
			return nil, fmt.Errorf("%w; if it is meant as text, write it as a JSON string", err)
		}
		return v, nil
	default:
		return value.Parse(cell.Infer(text), text)
	}
}
