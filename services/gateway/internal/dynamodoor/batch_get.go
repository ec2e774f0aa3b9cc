package dynamodoor

import (
	"errors"
	"maps"
	"slices"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

const maxBatchGets, maxBatchBytes = 100, 16 << 20

var (
	errDuplicates = refusal.Invalid("Provided list of item keys contains duplicates")
	// errFull leaves an item of a batch out of the response, and so off the bill.
	errFull = fault.New(fault.Overloaded, "the response is full")
)

// batchGet is one of a batch's, and what has come of it.
type batchGet struct {
	get
	// table is as the request names it.
	table string
	// found is the item's JSON, if there is one.
	found   []byte
	failure error
}

// tablesIn returns the keys of a batch's RequestItems, in order.
func tablesIn[T any](operation string, items map[string]T) ([]string, error) {
	if len(items) == 0 {
		return nil, refusal.Invalid("The requestItems parameter is required for %s", operation)
	}
	tables := slices.Sorted(maps.Keys(items))
	for _, table := range tables {
		if constraint := shape.NameConstraint(shape.TableIn(table)); constraint != "" {
			return nil, shape.Violated(shape.Violation(table, "requestItems", "Map keys must satisfy constraint: ["+constraint+"]"))
		}
	}
	return tables, nil
}

func (c *call) batchGetsOf(r *shape.BatchGetItem) (gets []*batchGet, err error) {
	tables, err := tablesIn("BatchGetItem", r.RequestItems)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, table := range tables {
		part, name := r.RequestItems[table], shape.TableIn(table)
		projection, err := projectionOf(part.Names, part.Projecting)
		if err != nil {
			return nil, err
		}
		attributes := askedFor(projection)
		for _, key := range part.Keys {
			identity := keyschema.Identity(name, key)
			if seen[identity] {
				return nil, errDuplicates
			}
			g := c.getOf(name, key, projection, attributes)
			g.Consistency, seen[identity], gets = levelOf(part.ConsistentRead), true, append(gets, &batchGet{get: g, table: table, failure: errFull})
		}
		if len(gets) > maxBatchGets {
			return nil, refusal.Invalid("Too many items requested for the BatchGetItem call")
		}
	}
	return gets, nil
}

func (c *call) batchGetItem(r *shape.BatchGetItem) error {
	gets, err := c.batchGetsOf(r)
	for i := 0; i < len(gets) && err == nil; i++ {
		err = c.core.Check(c.ctx, gets[i].Read)
	}
	if err != nil {
		return err
	}
	c.getAll(gets)
	failures := make([]error, len(gets))
	for i, g := range gets {
		failures[i] = g.failure
	}
	if err := batchFailure(failures); err != nil {
		return err
	}

	tableOf := func(g *batchGet) string { return g.table }
	encodeByTable(c, "Responses", slices.Clone(gets), tableOf, func(g *batchGet) {
		if g.found != nil {
			c.out.Raw(g.found)
		}
	})
	unprocessed := map[string]unprocessedKeys{}
	for _, g := range gets {
		if part := r.RequestItems[g.table]; g.failure != nil {
			keys := append(unprocessed[g.table].Keys, jsonItem(g.Key))
			unprocessed[g.table] = unprocessedKeys{keys, part.ConsistentRead, part.AttributesToGet, part.ProjectionExpression, part.ExpressionAttributeNames}
		}
	}
	return errors.Join(c.member("UnprocessedKeys", unprocessed), c.consumed(r.Consumption, ofBatch))
}

type unprocessedKeys struct {
	Keys                     []jsonItem
	ConsistentRead           bool
	AttributesToGet          []string          `json:",omitempty"`
	ProjectionExpression     *string           `json:",omitempty"`
	ExpressionAttributeNames map[string]string `json:",omitempty"`
}

type jsonItem schema.Row

func (item jsonItem) MarshalJSON() ([]byte, error) {
	var e jx.Encoder
	dynamojson.EncodeItem(&e, schema.Row(item))
	return e.Bytes(), nil
}

// batchFailure returns the error of a whole batch: none if some of it was done, and the rest is sure not to have been.
func batchFailure(failures []error) error {
	for _, failure := range failures {
		if failure != nil && !fault.Is(failure, fault.Conflict) && !fault.Transient(failure) || fault.Is(failure, fault.OutcomeUnknown) {
			return failure
		}
	}
	if slices.Contains(failures, nil) {
		return nil
	}
	return failures[0]
}

// getAll makes the gets until the response is full, or the gateway has no room for it.
func (c *call) getAll(gets []*batchGet) {
	size := 0
	keep := func(g *batchGet, page *core.Page) error {
		item, err := g.item(page)
		if err != nil || item == nil {
			return err
		}
		encoded, _ := jsonItem(item).MarshalJSON() // It cannot fail.
		c.mu.Lock()
		defer c.mu.Unlock()
		if size += item.Size(); size > maxBatchBytes {
			return errFull
		}
		if err := c.ticket.Gather(2 * len(encoded)); err != nil {
			return err
		}
		g.found = encoded
		return nil
	}
	c.ticket.Batch(c.ctx, len(gets), admission.BatchWidth, func(i int, ticket *admission.Ticket) bool {
		g := gets[i]
		g.failure = ticket.Read(c.ctx, func() error {
			return c.core.Read(c.ctx, &c.bill, g.Read, func(page *core.Page) error { return keep(g, page) })
		})
		return !errors.Is(g.failure, errFull) && !errors.Is(g.failure, admission.ErrOverloaded)
	})
}
