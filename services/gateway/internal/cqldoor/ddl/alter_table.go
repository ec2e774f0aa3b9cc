package ddl

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/properties"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

func (p *planner) alterTable(s *syntax.AlterTable) (*clusterv1.Request, error) {
	t, err := p.table("ALTER TABLE", p.lenient)
	if t == nil {
		return nil, err
	}
	alter := &hengev1.AlterTableRequest{}
	switch {
	case len(s.Add)+len(s.Drop)+len(s.Rename) > limits.Columns:
		err = errTooManyColumns
	case s.Add != nil:
		err = p.addColumns(t, s, alter)
	case s.Drop != nil:
		err = p.dropColumns(t, s, alter)
	case s.Rename != nil:
		err = renameColumns(t, s, alter)
	default:
		err = configure(t, s.Properties, alter)
	}
	p.announce(updated, ofTable, t.Name)
	return alteration(t, alter), err
}

// alteration completes a request for a table or a view, and returns nil for one that would change nothing.
func alteration(t *layout.Table, alter *hengev1.AlterTableRequest) *clusterv1.Request {
	if proto.Size(alter) == 0 {
		return nil
	}
	if alter.Keyspace, alter.Table = t.Keyspace, t.Name; t.View() {
		alter.Table, alter.OptionsOfIndex = t.Stored.Definition.ViewOf, t.Name
	}
	return &clusterv1.Request{Kind: &clusterv1.Request_AlterTable{AlterTable: alter}}
}

// declared returns nil for any other name, even in an open table.
func declared(t *layout.Table, name string) *layout.Column {
	if i := slices.IndexFunc(t.Columns, func(c *layout.Column) bool { return c.Name == name && c.Stored != nil }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

func undefined(t *layout.Table, name string) error {
	return refusal.Invalid("Undefined column name %.255s in table %s.%s", name, t.Keyspace, t.Name)
}

// indexOn refuses to change a column that has one.
func indexOn(t *layout.Table, c *layout.Column, verb string) error {
	if i := slices.IndexFunc(t.Indexes, func(ix *layout.Index) bool { return ix.Column == c }); i >= 0 {
		return refusal.Invalid("Cannot %s column %s because it has dependent secondary indexes (%s)", verb, c.Name, t.Indexes[i].Name)
	}
	return nil
}

func (p *planner) addColumns(t *layout.Table, s *syntax.AlterTable, alter *hengev1.AlterTableRequest) error {
	gone := properties.DroppedColumns(t)
	counters := t.Counters() || slices.ContainsFunc(gone, func(c properties.DroppedColumn) bool { return c.Type == cqltype.Counter.String() })
	for _, column := range s.Add {
		of, err := p.columnType(column)
		if err != nil {
			return err
		}
		if declared(t, column.Name) != nil || slices.ContainsFunc(alter.AddColumns, func(c *hengev1.Column) bool { return c.Name == column.Name }) {
			if s.Lenient {
				continue
			}
			return refusal.Invalid("Column with name '%s' already exists", column.Name)
		}
		if i := slices.IndexFunc(gone, func(c properties.DroppedColumn) bool { return c.Name == column.Name }); i >= 0 && !mayReturn(gone[i], of, column.Static) {
			return refusal.Invalid("Cannot add column '%s', which is a counter or unlike the %s of that name that was dropped; use another name", column.Name, gone[i].Type)
		}
		if of.Counter != counters {
			return misconfigured("Cannot mix counter and non counter columns in the same table")
		}
		alter.AddColumns = append(alter.AddColumns, &hengev1.Column{Name: column.Name, Type: of.String(), IsStatic: column.Static})
	}
	return nil
}

// mayReturn has Cassandra's rule, so that a schema's history replays there too. Henge would take any type.
func mayReturn(gone properties.DroppedColumn, of value.Type, static bool) bool {
	old, err := value.ParseType(gone.Stored)
	return err != nil || !of.Counter && gone.Static == static && thawed(of) == thawed(old) && cqltype.Takes(of, old)
}

// anonymous has tuples in place of user types, which may be dropped.
func anonymous(t value.Type) value.Type {
	t.Elements = slices.Clone(t.Elements)
	for i, element := range t.Elements {
		t.Elements[i] = anonymous(element)
	}
	if t.Name != "" {
		return cqltype.Of(value.Tuple, t.Elements...)
	}
	return t
}

// droppedKept bounds the dropped columns that a table remembers, beside those of the latest statement.
const droppedKept = 256

func (p *planner) dropColumns(t *layout.Table, s *syntax.AlterTable, alter *hengev1.AlterTableRequest) error {
	options := map[string]string{}
	gone := properties.DroppedColumns(t)
	slices.SortFunc(gone, func(a, b properties.DroppedColumn) int { return cmp.Compare(b.Millis, a.Millis) })
	for _, forgotten := range gone[min(len(gone), droppedKept):] {
		option, _ := forgotten.Option()
		options[option] = ""
	}
	for _, name := range s.Drop {
		c := declared(t, name)
		switch {
		case c == nil && s.Lenient, slices.Contains(alter.DropColumns, name):
			continue
		case c == nil:
			return undefined(t, name)
		case c.InKey():
			return refusal.Invalid("Cannot drop PRIMARY KEY column %s", name)
		case c.Elementwise() && c.Type.Name != "":
			return refusal.Invalid("Cannot drop non-frozen column %s of user type %s", name, c.Type.Name)
		case len(viewsOf(t.Stored)) > 0:
			return refusal.Invalid("Cannot drop column %s on base table %s with materialized views", name, t.Name)
		}
		if err := indexOn(t, c, "drop"); err != nil {
			return err
		}
		of := anonymous(c.Type)
		option, text := properties.DroppedColumn{Name: name, Type: cqltype.Name(of), Stored: of.String(), Static: c.Role == layout.Static, Millis: p.call.Now.UnixMilli()}.Option()
		options[option], alter.SetOptions, alter.DropColumns = text, options, append(alter.DropColumns, name)
	}
	return nil
}

func renameColumns(t *layout.Table, s *syntax.AlterTable, alter *hengev1.AlterTableRequest) error {
	alter.RenameColumns = map[string]string{}
	for _, r := range s.Rename {
		c := declared(t, r.From)
		switch {
		case c == nil && s.Lenient:
			continue
		case c == nil:
			return undefined(t, r.From)
		case !c.InKey():
			return refusal.Invalid("Cannot rename non PRIMARY KEY column %s", r.From)
		case declared(t, r.To) != nil || slices.ContainsFunc(s.Rename, func(other syntax.Renaming) bool { return other.To == r.To && other.From != r.From }):
			return refusal.Invalid("Cannot rename column %s to %.255s; another column has that name", r.From, r.To)
		}
		if err := indexOn(t, c, "rename"); err != nil {
			return err
		}
		alter.RenameColumns[r.From] = r.To
	}
	return nil
}

var (
	errViewTTL = refusal.Invalid("A materialized view has no default_time_to_live: its rows expire with those of its table")
	errNoGrace = refusal.Invalid("gc_grace_seconds cannot be 0 in a materialized view, or in a table that has one")
)

// configure is for a table or a view.
func configure(t *layout.Table, given syntax.Properties, alter *hengev1.AlterTableRequest) error {
	settings, err := properties.Settle(given, t)
	switch d := t.Stored.Definition; {
	case err != nil:
		return err
	case cmp.Or(settings.Mode, d.Mode) != d.Mode:
		return refusal.Invalid("A table's mode is fixed when it is created; make another, and copy the rows")
	case settings.NoGrace && (t.View() || len(viewsOf(t.Stored)) > 0):
		return errNoGrace
	case settings.TTL == d.DefaultTtlSeconds:
	case t.View():
		return errViewTTL
	case t.Counters() && settings.TTL > 0:
		return errCounterTTL
	default:
		alter.DefaultTtlSeconds = &settings.TTL
	}
	alter.SetOptions = settings.Options
	return nil
}
