package system

import (
	"context"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// Define takes columns such as "peer inet", between semicolons. So many of the first are the key, which has one partition column.
func Define(keyspace, name string, keyColumns int, columns string, rows source) *statement.Virtual {
	d := &hengev1.Table{Keyspace: keyspace, Name: name, Mode: hengev1.Mode_MODE_TUNABLE}
	for i, declared := range strings.Split(columns, ";") {
		column, columnType, _ := strings.Cut(strings.TrimSpace(declared), " ")
		d.Columns = append(d.Columns, &hengev1.Column{Name: column, Type: columnType})
		if i == 0 {
			d.PartitionKey = []string{column}
		} else if i < keyColumns {
			d.ClusteringKey = append(d.ClusteringKey, &hengev1.ClusteringColumn{Name: column})
		}
	}
	table, err := schema.Compile(&clusterv1.Table{Definition: d})
	if err != nil {
		panic(err) // The definitions are constants.
	}
	return &statement.Virtual{Definition: table, Rows: rows}
}

func noRows(context.Context, *statement.Call, schema.Row) ([]schema.Row, error) { return nil, nil }

// cells is a row by its columns' names.
type cells map[string]value.Value

func (c cells) row() schema.Row {
	row := make(schema.Row, 0, len(c))
	for name, v := range c {
		if v != nil {
			row = append(row, schema.Field{Name: name, Value: v})
		}
	}
	return row
}

func text(s string) value.Value { return cqltype.NewText(s) }

func integer(n int) value.Value { return cqltype.Integer(value.Int, int64(n)) }

// texts returns a list or a set.
func texts(kind value.Kind, all ...string) value.Value {
	elements := make([]value.Value, len(all))
	for i, s := range all {
		elements[i] = text(s)
	}
	v, _ := value.NewNested(kind, elements) // They are of one kind.
	return v
}

func textMap(all map[string]string) value.Value {
	entries := make([]value.Entry, 0, len(all))
	for k, v := range all {
		entries = append(entries, value.Entry{Key: text(k), Value: text(v)})
	}
	v, _ := value.NewMap(entries...) // The keys are distinct.
	return v
}
