package dynamodoor

import (
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// get is a read of one item, whichever operation it is part of.
type get struct {
	*core.Read
	// finish makes the item that is returned of the one that is read, either of which may be nil.
	finish func(schema.Row) schema.Row
}

func (g get) item(page *core.Page) (schema.Row, error) {
	item, err := only(page)
	return g.finish(item), err
}

func levelOf(consistent bool) hengev1.Consistency {
	if consistent {
		return hengev1.Consistency_CONSISTENCY_QUORUM
	}
	return hengev1.Consistency_CONSISTENCY_ONE
}

func projectionOf(names shape.Names, r shape.Projecting) (expression.Projection, error) {
	scope := expression.NewScope(names.ExpressionAttributeNames, nil,
		parameters{{Name: "ProjectionExpression", Given: r.ProjectionExpression != nil}}, parameters{{Name: "AttributesToGet", Given: r.AttributesToGet != nil}})
	projection := scope.Projection(r.ProjectionExpression, r.AttributesToGet)
	return projection, scope.Finish()
}

// maxAskedBytes bounds the names that a get passes on, since a batch repeats them for each key.
const maxAskedBytes = 4 << 10

// askedFor returns the attributes to read for a projection, or nil for all.
func askedFor(projection expression.Projection) []string {
	attributes, bytes := projection.Attributes(), 0
	for _, name := range attributes {
		if bytes += 1 + len(name); bytes > maxAskedBytes {
			return nil
		}
	}
	return attributes
}

// getOf takes the attributes that are askedFor too, which the gets of a batch share.
func (c *call) getOf(table string, key schema.Row, projection expression.Projection, attributes []string) get {
	read := &core.Read{Table: c.table(table), Extent: core.OneRow, Key: key, Columns: attributes}
	read.Bind = func(t *schema.Table) error {
		keys, err := c.bind(t)
		if err != nil {
			return err
		}
		// A caller who is limited to some attributes may not ask for all, and their grants bound the names instead.
		if attributes == nil && projection != nil && !c.caller.Reach(access.Select, t, key).Whole {
			read.Columns = projection.Attributes()
		}
		return keys.CheckKey(key)
	}
	return get{read, projection.Apply}
}

func (c *call) getItem(r *shape.GetItem) error {
	projection, err := projectionOf(r.Names, r.Projecting)
	if err != nil {
		return err
	}
	g := c.getOf(r.TableName, r.Key, projection, askedFor(projection))
	g.Consistency = levelOf(r.ConsistentRead)
	err = c.read(g.Read, func(page *core.Page) error {
		item, err := g.item(page)
		c.item("Item", item)
		return err
	})
	if err != nil {
		return err
	}
	return c.consumed(r.Consumption, ofOneTable)
}

// read has a page rendered into the response, within the gateway's bounds on both.
func (c *call) read(read *core.Read, render func(*core.Page) error) error {
	return c.ticket.Read(c.ctx, func() error {
		return c.core.Read(c.ctx, &c.bill, read, func(page *core.Page) error {
			return c.render(page.Size(), func() error { return render(page) })
		})
	})
}

// render adds to the response from rows of that stored size, and holds the memory that this takes.
func (c *call) render(stored int, add func() error) error {
	return c.ticket.Render(c.ctx, stored, func() (int, error) {
		before := cap(c.out.Bytes())
		err := add()
		return cap(c.out.Bytes()) - before, err
	})
}
