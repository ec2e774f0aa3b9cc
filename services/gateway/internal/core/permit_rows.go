package core

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/access"
)

// Every read of rows passes permitRead, and every edit permitEdit, whichever door it came through. They go by the
// request and the grants alone, so a refusal says nothing of what is stored.

// readable returns what the caller may read of some rows that a call touches. Their sizes, in a cost or an
// explanation, would tell of the rest.
func (c *Core) readable(ctx context.Context, bill *Bill, t *table, key schema.Row) (access.Caller, access.Reach, error) {
	caller, err := c.Users.Caller(ctx)
	if err != nil {
		return caller, access.Reach{}, err
	}
	bill.touches(ctx, t)
	reach := caller.Reach(access.Select, t.base.Table, key)
	if bill.madeBy(caller.Name(), reach.Whole); bill.explaining() {
		err = reach.NeedWhole("an explanation tells of whole rows")
	}
	return caller, reach, err
}

// permitRead takes the table or index that a read goes through.
func (c *Core) permitRead(ctx context.Context, bill *Bill, t *table, read *Read) error {
	// Every row that is returned has the values of the key, or the read is refused when it is located.
	key := read.Key
	if read.Extent == Tokens {
		key = nil
	}
	_, reach, err := c.readable(ctx, bill, t, key)
	switch {
	case err != nil || reach.Whole:
		return err
	case len(read.Columns) == 0:
		return reach.NeedWhole("name the columns to return")
	}
	needed := slices.Concat(read.Columns, schema.ColumnsIn(read.Filter))
	if t.index != nil {
		// An index calls a collection's keys and values by names of its own, and its source is needed instead.
		// Where the table can have a column of such a name, that may be what is read.
		needed = slices.DeleteFunc(needed, func(name string) bool {
			_, unknown := t.base.Column(name)
			return unknown != nil && slices.ContainsFunc(partsIn(t.index), func(part *schema.Column) bool { return part.Name == name })
		})
		// Which rows it has, and their order, tell of these.
		needed = append(needed, schema.ColumnsIn(t.index.Filter)...)
		for _, k := range t.index.Keys {
			needed = append(needed, k.Source.Name)
		}
	}
	return reach.Need(needed...)
}

func (c *Core) permitEdit(ctx context.Context, bill *Bill, t *table, plan *edit.Plan) error {
	caller, readable, err := c.readable(ctx, bill, t, plan.Key())
	if err != nil || caller.Superuser() {
		return err
	}
	switch writable := caller.Reach(access.Modify, t.Table, plan.Key()); plan.Operation {
	case clusterv1.Operation_OPERATION_CHECK:
		err = readable.Need()
	case clusterv1.Operation_OPERATION_UPDATE:
		for i := 0; i < len(plan.Changes) && err == nil; i++ {
			err = writable.Need(plan.Changes[i].Column)
		}
		if err == nil {
			err = writable.Need()
		}
	default:
		err = writable.NeedWhole("a put or a delete replaces the whole row, so update it instead")
	}
	if err != nil || readable.Whole {
		return err
	}
	if reads := plan.Reads(); len(reads) > 0 || plan.Condition != nil || plan.Returning != hengev1.Returning_RETURNING_UNSPECIFIED {
		return readable.Need(reads...)
	}
	return nil
}

// permitStream asks for all of a table, since a change has whole rows, of any partition.
func (c *Core) permitStream(ctx context.Context, t *table) error {
	caller, err := c.Users.Caller(ctx)
	if err != nil {
		return err
	}
	return caller.Reach(access.Select, t.base.Table, nil).NeedWhole("a stream has whole rows")
}

// returned is the page of the rows, all of one partition, that a write answers with. It has only what the caller may read.
func (c *Core) returned(ctx context.Context, t *table, stored *clusterv1.Page) *Page {
	page := &Page{table: t, stored: stored}
	caller, err := c.Users.Caller(ctx)
	switch {
	// A repeated request id is answered with the first write's rows if the fingerprints match, as a caller can make them.
	case err != nil, page.Len() > 0 && !t.holds(stored.Rows[0].Key):
		page.stored = nil
	case page.Len() > 0 && !caller.Has(access.Select, access.ScopeOf(t.Table)):
		page.shows = caller.Reach(access.Select, t.Table, t.Row(stored.Rows[0].Key, record.Record{})).Includes
	}
	return page
}

func (t *table) holds(key []byte) bool {
	id, _, _ := keys.Locate(key)
	return id == t.Id
}

// veil takes the details out of a leader's refusal of a row that the caller may not wholly read.
func (b *Bill) veil(err error) error {
	if !b.veiled.Load() || !fault.Is(err, fault.InvalidRequest, fault.WrongType, fault.MissingKey, fault.LimitExceeded) {
		return err
	}
	refusal := fault.From(err)
	return fault.New(refusal.Reason, "the request was refused as %s; the details need SELECT on the whole row", refusal.Name()).Because(fault.CauseOf(err))
}
