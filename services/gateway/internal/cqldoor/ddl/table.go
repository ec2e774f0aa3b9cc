package ddl

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/properties"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

var (
	errCounterTTL     = refusal.Invalid("Cannot set default_time_to_live on a table with counters")
	errTooManyColumns = refusal.Invalid("A table has at most %d columns, and a user type as many fields", limits.Columns)
)

func (p *planner) createTable(s *syntax.CreateTable) (*clusterv1.Request, error) {
	switch {
	case p.keyspace == nil:
		return nil, p.missing("Keyspace")
	case p.find(p.name.Table) != nil:
		return nil, unless(p.lenient, p.exists())
	case len(s.Keys) != 1:
		return nil, refusal.Invalid("Table '%.255s' has %d PRIMARY KEYs, and needs exactly one", p.name.Table, len(s.Keys))
	case max(len(s.Columns), len(s.Keys[0].Partition), len(s.Keys[0].Clustering)) > limits.Columns:
		return nil, errTooManyColumns
	}
	settings, err := properties.Settle(s.Properties, nil)
	if err != nil {
		return nil, err
	}
	key := s.Keys[0]
	d := &hengev1.Table{Keyspace: p.name.Keyspace, Name: p.name.Table, PartitionKey: key.Partition, DefaultTtlSeconds: settings.TTL, Options: settings.Options}
	counters, err := p.declare(d, s.Columns, slices.Concat(key.Partition, key.Clustering))
	if err != nil {
		return nil, err
	}
	if d.ClusteringKey, err = clusteringKey(key.Clustering, s.Order); err != nil {
		return nil, err
	}
	switch d.Mode = cmp.Or(settings.Mode, p.keyspace.DefaultMode, hengev1.Mode_MODE_TUNABLE); {
	case !counters:
	case settings.TTL > 0:
		return nil, errCounterTTL
	case settings.Mode == hengev1.Mode_MODE_TUNABLE:
		return nil, refusal.Invalid("A table with counters is always ordered; leave out its mode")
	default:
		d.Mode = hengev1.Mode_MODE_ORDERED
	}
	// A statement with a mode is not for Cassandra, so it may have a name as other doors allow it. DESCRIBE relies on that.
	if err := checkName("a table", d.Name); err != nil && settings.Mode == hengev1.Mode_MODE_UNSPECIFIED {
		return nil, err
	}
	// The core's rules for keys and static columns are Cassandra's.
	if _, err := schema.Define(d); err != nil {
		return nil, refusal.Invalid("%v", err)
	}
	p.announce(created, ofTable, d.Name)
	return &clusterv1.Request{Kind: &clusterv1.Request_CreateTable{CreateTable: &hengev1.CreateTableRequest{Table: d}}}, nil
}

// declare gives a new table its columns, and reports whether it is one of counters.
func (p *planner) declare(d *hengev1.Table, columns []syntax.Declaration, key []string) (counters bool, _ error) {
	others := false
	for _, column := range columns {
		t, err := p.columnType(column)
		if err != nil {
			return false, err
		}
		counters, others = counters || t.Counter, others || !t.Counter && !slices.Contains(key, column.Name)
		d.Columns = append(d.Columns, &hengev1.Column{Name: column.Name, Type: t.String(), IsStatic: column.Static})
	}
	if counters && others {
		return false, refusal.Invalid("Cannot mix counter and non counter columns in the same table")
	}
	return counters, nil
}

func (p *planner) columnType(column syntax.Declaration) (value.Type, error) {
	t, err := cqltype.Resolve(column.Type, p.types)
	if err == nil && t.Name != "" && !t.Frozen && slices.ContainsFunc(t.Elements, thawed) {
		err = refusal.Invalid("Non-frozen user types with nested non-frozen collections are not supported; declare %.255s as %s", column.Name, cqltype.Name(t.Whole()))
	}
	return t, err
}

func thawed(t value.Type) bool { return t.Divisible() && !t.Frozen }

// clusteringKey takes an order for the first columns, or for none.
func clusteringKey(names []string, order []syntax.Ordering) (key []*hengev1.ClusteringColumn, _ error) {
	for _, name := range names {
		key = append(key, &hengev1.ClusteringColumn{Name: name})
	}
	for i, o := range order {
		if i >= len(names) || names[i] != o.Column {
			return nil, refusal.Invalid("CLUSTERING ORDER BY names the clustering columns in the order of the PRIMARY KEY, where %.255s is not number %d", o.Column, i+1)
		}
		key[i].Descending = o.Descending
	}
	return key, nil
}

func (p *planner) dropTable() (*clusterv1.Request, error) {
	t, err := p.table("DROP TABLE", p.lenient)
	if t == nil {
		return nil, err
	}
	if views := viewsOf(t.Stored); len(views) > 0 {
		return nil, refusal.Invalid("Cannot drop a table when materialized views still depend on it (%s)", views[0].Name())
	}
	p.announce(dropped, ofTable, t.Name)
	return &clusterv1.Request{Kind: &clusterv1.Request_DropTable{DropTable: &hengev1.DropTableRequest{Keyspace: t.Keyspace, Table: t.Name}}}, nil
}

func (p *planner) truncate() (*clusterv1.Request, error) {
	t, err := p.table("TRUNCATE", false)
	if t == nil {
		return nil, err
	}
	return &clusterv1.Request{Kind: &clusterv1.Request_TruncateTable{TruncateTable: &hengev1.TruncateTableRequest{Keyspace: t.Keyspace, Table: t.Name}}}, nil
}
