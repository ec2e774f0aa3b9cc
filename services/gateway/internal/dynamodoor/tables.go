package dynamodoor

import (
	"cmp"
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/tables"
)

// maxListed bounds the tables, streams or shards of one response.
const maxListed = 100

// resolve asks for a table as it is now.
func (c *call) resolve(name string) (*tables.Table, error) {
	response, err := c.core.Describe(c.ctx, &clusterv1.Request{Kind: &clusterv1.Request_ResolveTable{ResolveTable: &clusterv1.ResolveTable{Keyspace: c.Keyspace, Table: name}}})
	if fault.Is(err, fault.TableNotFound) {
		return nil, refusal.New(refusal.NotFound, "Requested resource not found: Table: %s not found", name)
	} else if err != nil {
		return nil, err
	}
	return tables.From(response.Table)
}

func (c *call) describe(t *tables.Table, status string) tables.Object {
	sizes := c.measure(t.Table, &clusterv1.Measure{Tables: t.IDs(), FirstToken: math.MinInt64, LastToken: math.MaxInt64, SampleBytes: countedBytes})
	return t.Describe(c.region(), status, sizes)
}

func (c *call) alter(table string, change *hengev1.AlterTableRequest) error {
	change.Keyspace, change.Table = c.Keyspace, table
	_, err := c.core.Change(c.ctx, &clusterv1.Request{Kind: &clusterv1.Request_AlterTable{AlterTable: change}})
	return err
}

func (c *call) createTable(r *shape.CreateTable) error {
	definition, err := tables.Define(c.Keyspace, r)
	if err != nil {
		return err
	}
	response, err := c.core.Change(c.ctx, &clusterv1.Request{Kind: &clusterv1.Request_CreateTable{CreateTable: &hengev1.CreateTableRequest{Table: definition}}})
	if fault.Is(err, fault.AlreadyExists) {
		return refusal.New(refusal.InUse, "Table already exists: %s", r.TableName)
	} else if err != nil {
		return err
	}
	t, err := tables.From(response.Table)
	if err != nil {
		return err
	}
	return c.member("TableDescription", t.Describe(c.region(), "ACTIVE", slices.Repeat([]*clusterv1.Size{{}}, len(t.IDs()))))
}

func (c *call) describeTable(r *shape.NamedTable) error {
	t, err := c.resolve(r.TableName)
	if err != nil {
		return err
	}
	return c.member("Table", c.describe(t, "ACTIVE"))
}

func (c *call) updateTable(r *shape.UpdateTable) error {
	t, err := c.resolve(r.TableName)
	if err != nil {
		return err
	}
	changes, err := t.Update(r)
	for i := 0; i < len(changes) && err == nil; i++ {
		err = c.core.CheckChange(c.ctx, changes[i])
	}
	for i := 0; i < len(changes) && err == nil; i++ {
		if _, err = c.core.Change(c.ctx, changes[i]); err != nil && i > 0 {
			err = fault.New(fault.OutcomeUnknown, "part of the update was made, and then: %v; describe the table, and send what is missing", err)
		}
	}
	if err == nil {
		t, err = c.resolve(r.TableName)
	}
	if err != nil {
		return err
	}
	return c.member("TableDescription", c.describe(t, "ACTIVE"))
}

func (c *call) deleteTable(r *shape.NamedTable) error {
	t, err := c.resolve(r.TableName)
	if err != nil {
		return err
	}
	description := c.describe(t, "DELETING")
	_, err = c.core.Change(c.ctx, &clusterv1.Request{Kind: &clusterv1.Request_DropTable{DropTable: &hengev1.DropTableRequest{Keyspace: c.Keyspace, Table: r.TableName}}})
	return cmp.Or(err, c.member("TableDescription", description))
}

// list returns the first of the door's tables after a name that pass a test, and whether there are more.
func (c *call) list(after string, limit int64, wanted func(*schema.Table) bool) (listed []*schema.Table, more bool, err error) {
	all, err := c.core.Schema(c.ctx)
	if err != nil {
		return nil, false, err
	}
	keyspace := all.Keyspace(cmp.Or(c.Keyspace, schema.DefaultKeyspace))
	if keyspace == nil {
		return nil, false, fault.New(fault.KeyspaceNotFound, "keyspace %.80q does not exist; create it, or see `henge keyspace list`", c.Keyspace)
	}
	for _, t := range keyspace.Tables {
		if t.Definition.Name <= after || !wanted(t) {
			continue
		}
		if _, err := keyschema.Of(t); err != nil {
			continue
		}
		if len(listed) == pageOf(limit) {
			return listed, true, nil
		}
		listed = append(listed, t)
	}
	return listed, false, nil
}

// pageOf returns how many to list for a Limit, which may be 0 for none.
func pageOf(limit int64) int { return int(min(cmp.Or(limit, maxListed), maxListed)) }

func (c *call) listTables(r *shape.ListTables) error {
	listed, more, err := c.list(r.ExclusiveStartTableName, r.Limit, func(*schema.Table) bool { return true })
	names := make([]string, len(listed))
	for i, t := range listed {
		names[i] = t.Definition.Name
	}
	if more {
		c.text("LastEvaluatedTableName", names[len(names)-1])
	}
	return cmp.Or(err, c.member("TableNames", names))
}

func (c *call) describeLimits(*shape.Empty) error {
	for _, limit := range []string{"AccountMaxReadCapacityUnits", "AccountMaxWriteCapacityUnits", "TableMaxReadCapacityUnits", "TableMaxWriteCapacityUnits"} {
		c.out.FieldStart(limit)
		c.out.Int(limits.Rate)
	}
	return nil
}

func (c *call) describeEndpoints(*shape.Empty) error {
	const day = 24 * 60
	return c.member("Endpoints", []tables.Object{{"Address": c.request.Host, "CachePeriodInMinutes": day}})
}
