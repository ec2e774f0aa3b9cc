package query

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

func TestAQueryEndsWithItsTimeThoughItHasRowsInHand(t *testing.T) {
	table, err := schema.Compile(&clusterv1.Table{Definition: &hengev1.Table{
		Keyspace: "k", Name: "t", Mode: hengev1.Mode_MODE_TUNABLE, Columns: []*hengev1.Column{{Name: "p", Type: "int"}}, PartitionKey: []string{"p"},
	}})
	require.NoError(t, err)
	virtual := &statement.Virtual{Definition: table, Rows: func(context.Context, *statement.Call, schema.Row) (rows []schema.Row, _ error) {
		for p := range int64(10) {
			rows = append(rows, schema.Row{{Name: "p", Value: cqltype.Integer(value.Int, p)}})
		}
		return rows, nil
	}}
	parsed, err := syntax.Parse("SELECT count(*) FROM k.t")
	require.NoError(t, err)
	s, err := New(parsed.Statement.(*syntax.Select), nil, statement.Scope{Virtual: func(core.TableName) *statement.Virtual { return virtual }})
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	call := &statement.Call{}
	p, err := s.(*Statement).planFor(ctx, call, table, false)
	require.NoError(t, err)
	total := &cancelling{cancel: cancel}
	p.Steps.aggregates[0].New = func() term.Total { return total }
	_, err = s.Execute(ctx, call)
	require.Error(t, err)
	require.Equal(t, 1, total.added)
}

// cancelling is an aggregate whose first value takes all the time there is.
type cancelling struct {
	cancel func()
	added  int
}

func (c *cancelling) Add(value.Value) error { c.cancel(); c.added++; return nil }

func (c *cancelling) Result() (value.Value, error) { return nil, nil }
