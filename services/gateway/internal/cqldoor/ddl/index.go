package ddl

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/properties"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

func (p *planner) createIndex(s *syntax.CreateIndex) (*clusterv1.Request, error) {
	t, err := p.table("CREATE INDEX", false)
	if t == nil {
		return nil, err
	}
	if s.Name != "" && p.indexNamed(s.Name) {
		return nil, unless(p.lenient, refusal.Invalid("Index '%s' already exists", s.Name))
	}
	ix, err := defineIndex(t, s)
	if err != nil {
		return nil, err
	}
	for _, other := range t.Indexes {
		if other.Column.Name == ix.Column.Name && other.Part == ix.Part && other.Attached == ix.Attached {
			return nil, unless(p.lenient, refusal.Invalid("The index is a duplicate of existing index %s", other.Name))
		}
	}
	name := cmp.Or(s.Name, p.freeIndexName(t.Name+"_"+ix.Column.Name+"_idx"))
	if err := checkName("an index", name); err != nil {
		return nil, err
	}

	p.announce(updated, ofTable, t.Name)
	if !keepable(t, ix.Column) {
		p.warn("Henge keeps no entries for index %s, so queries that use it scan the table.", name)
		unkept := properties.Encode(layout.Unkept{Column: ix.Column.Name, Part: ix.Part, Options: ix.Options})
		return alteration(t, &hengev1.AlterTableRequest{SetOptions: map[string]string{layout.UnkeptPrefix + name: unkept}}), nil
	}
	return indexing(t, nil, &hengev1.Index{
		Name: name, PartitionKey: []*hengev1.IndexKey{{Column: ix.Column.Name, Part: ix.Part}}, Projection: hengev1.Projection_PROJECTION_KEYS_ONLY,
		InScanOrder: t.Stored.Ordered(), KeepsEmpty: t.Stored.Ordered(), Options: ix.Options,
	}), nil
}

// keepable is false for a static column, which the core does not index. So it is where a global index would put equal
// values in different partitions: 1.0 and 1.00, or a user type's from before and after it gains a field.
func keepable(t *layout.Table, c *layout.Column) bool {
	var used schema.UserTypes
	used.Adopt(c.Stored.Type)
	return c.Role != layout.Static && (!t.Stored.Ordered() || !c.Stored.Type.Holds(value.Decimal) && len(used) == 0)
}

func indexing(t *layout.Table, filter *clusterv1.Expression, ix *hengev1.Index) *clusterv1.Request {
	return &clusterv1.Request{Kind: &clusterv1.Request_CreateIndex{CreateIndex: &clusterv1.CreateIndex{Keyspace: t.Keyspace, Table: t.Name, Index: ix, Filter: filter}}}
}

func unindexing(t *schema.Table, name string) *clusterv1.Request {
	drop := &hengev1.DropIndexRequest{Keyspace: t.Definition.Keyspace, Table: t.Definition.Name, Index: name}
	return &clusterv1.Request{Kind: &clusterv1.Request_DropIndex{DropIndex: drop}}
}

// indexed returns the tables that have an index of that name. Only other doors can make it several.
func (p *planner) indexed(name string) (tables []*schema.Table) {
	for _, t := range p.tables() {
		if t.Definition.Options[layout.UnkeptPrefix+name] != "" || slices.ContainsFunc(t.Indexes, func(ix *schema.Index) bool { return ix.Name() == name && !ix.View() }) {
			tables = append(tables, t)
		}
	}
	return tables
}

func (p *planner) indexNamed(name string) bool { return len(p.indexed(name)) > 0 }

var notOfWord = regexp.MustCompile(`\W`)

func (p *planner) freeIndexName(stem string) string {
	stem = notOfWord.ReplaceAllString(stem, "")
	name := stem
	for i := 1; p.indexNamed(name); i++ {
		name = stem + "_" + strconv.Itoa(i)
	}
	return name
}

func (p *planner) dropIndex() (*clusterv1.Request, error) {
	name := p.name.Table
	tables := p.indexed(name)
	switch {
	case len(tables) == 0:
		return nil, unless(p.lenient, p.missing("Index"))
	case len(tables) > 1:
		return nil, refusal.Invalid("Tables %s and %s both have an index %s; drop one with `henge index drop`", tables[0].FullName(), tables[1].FullName(), name)
	}
	t := tables[0]
	if p.announce(updated, ofTable, t.Definition.Name); t.Definition.Options[layout.UnkeptPrefix+name] != "" {
		return alteration(layout.Of(t), &hengev1.AlterTableRequest{SetOptions: map[string]string{layout.UnkeptPrefix + name: ""}}), nil
	}
	return unindexing(t, name), nil
}
