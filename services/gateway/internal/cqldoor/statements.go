package cqldoor

import (
	"slices"

	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/tracing"
)

// tokenBytes is about the most that a parsed statement takes for each.
const tokenBytes = 100

// compiled is a statement, with what the server needs to know of it.
type compiled struct {
	statement.Statement
	// keyspace is empty if the text means the same in all.
	text, keyspace string
	work           refusal.Work
	// allColumns is set for SELECT *.
	allColumns bool
	bytes      int
}

// compile takes the keyspace of the names that have none.
func (d *Door) compile(text, keyspace string) (c compiled, err error) {
	parsed, err := syntax.Parse(text)
	if err != nil {
		return c, err
	}
	if qualified(parsed.Statement) {
		keyspace = ""
	}
	c = compiled{text: text, keyspace: keyspace, bytes: len(text) + tokenBytes*parsed.Tokens}
	scope := statement.Scope{Keyspace: keyspace, Virtual: d.virtual}
	_ = scope
	switch s := parsed.Statement.(type) {
	// TODO: once query and modify are here, patch -p1 < /tmp/cql/wire-statements.patch
	case *syntax.Use:
		c.work, c.Statement = refusal.Reading, use(s.Keyspace)
	default:
		err = refusal.Invalid("This kind of statement is not supported")
	}
	return c, err
}

// qualified reports whether a statement names the keyspace of each of its tables. Its id then outlives a USE, as in Cassandra.
func qualified(s syntax.Statement) bool {
	switch s := s.(type) {
	case *syntax.Select:
		return s.Table.Keyspace != ""
	case *syntax.Modification:
		return s.Table.Keyspace != ""
	case *syntax.Batch:
		return !slices.ContainsFunc(s.Modifications, func(m *syntax.Modification) bool { return m.Table.Keyspace == "" })
	case *syntax.Use:
		return true
	default:
		return false
	}
}

// virtualKeyspaces are in no catalog.
var virtualKeyspaces = []string{"system", "system_schema", "system_virtual_schema", tracing.Keyspace}

// virtualTables is called once, when the door has its peers.
func (d *Door) virtualTables() func(core.TableName) *statement.Virtual {
	return tracing.Virtual
}
