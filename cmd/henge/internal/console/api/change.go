package api

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/paced"
	"github.com/hengedb/henge/cmd/henge/internal/syntax"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
)

// explainedRows is how many of the matching rows a preview prices.
const explainedRows = 20

// changeRequest updates or deletes all that a search finds.
type changeRequest struct {
	search
	Delete  bool
	Changes string
}

type change struct {
	*selection
	db *paced.Client
	// changes is nil for a delete.
	changes []*hengev1.Change
	// condition is true of a row for as long as the search would find it.
	condition *hengev1.Condition
}

func (r changeRequest) prepare(ctx context.Context, j *job) (*change, error) {
	s, err := r.resolve(ctx, j.Call)
	if err != nil {
		return nil, err
	}
	if s.base.GetName() != r.Table {
		return nil, fmt.Errorf("%s is a view; change its table, %s", r.Table, s.base.GetName())
	}
	c := &change{selection: s, db: j.paced(j.note)}
	if !r.Delete {
		if c.changes, err = syntax.ParseUpdate(r.Changes, s.base); err != nil {
			return nil, fmt.Errorf("the changes, %w", err)
		}
	}
	conditions, err := s.indexConditions()
	// An update must not bring back a row that has been deleted meanwhile.
	if conditions = append(conditions, client.Exists(s.base.Key[0])); s.filter != nil {
		conditions = append(conditions, s.filter)
	}
	c.condition = client.And(conditions...)
	return c, err
}

// indexConditions are true of a row that is still where the index had it. A row's own key needs none, since it cannot change.
func (s *selection) indexConditions() ([]*hengev1.Condition, error) {
	if s.Index == "" {
		return nil, nil
	}
	index, err := s.base.Index(s.Index)
	conditions := slices.Clone(s.byKey)
	for _, key := range slices.Concat(index.GetPartitionKey(), index.GetSortKey()) {
		if key.GetPart() != hengev1.Part_PART_UNSPECIFIED {
			return nil, errors.New("an index of a collection's parts cannot pick the rows to change; search the table itself, with a filter such as tags CONTAINS 'a'")
		}
		if key.GetColumn() != schema.TokenColumn {
			conditions = append(conditions, client.Exists(key.GetColumn()))
		}
	}
	return conditions, err
}

// find hands over the key of each matching row, and returns how many there were.
func (c *change) find(ctx context.Context, j *job, each func(key *hengev1.Row) error) (count int64, _ error) {
	for token := ""; ; {
		j.progress("finding", count, 0)
		found, next, err := c.readPage(ctx, j.DB, c.base.Key, 0, token)
		if c.db.WaitOut(ctx, err) {
			continue
		}
		for i := 0; i < len(found) && err == nil; i++ {
			if len(found[i].GetColumns()) == len(c.base.Key) { // Otherwise it is a partition with only static columns.
				count, err = count+1, each(found[i])
			}
		}
		if token = next; err != nil || token == "" {
			return count, err
		}
	}
}

// writeOf returns one of the two requests.
func (c *change) writeOf(key *hengev1.Row) (*hengev1.UpdateRequest, *hengev1.DeleteRequest) {
	if c.changes == nil {
		return nil, &hengev1.DeleteRequest{Keyspace: c.Keyspace, Table: c.Table, Key: key.GetColumns(), Condition: c.condition}
	}
	return &hengev1.UpdateRequest{Keyspace: c.Keyspace, Table: c.Table, Key: key.GetColumns(), Condition: c.condition, Changes: c.changes}, nil
}

type preview struct {
	Rows int64 `json:"rows"`
	// WriteUnits is an estimate for all of them, or nil if there can be none.
	WriteUnits *float64 `json:"writeUnits"`
}

func previewChange(ctx context.Context, j *job, in changeRequest) (any, error) {
	c, err := in.prepare(ctx, j)
	if err != nil {
		return nil, err
	}
	var sample sample
	count, err := c.find(j.metered(ctx), j, sample.offer)
	if err != nil {
		return nil, err
	}

	var units, priced float64
	var refusal error
	for _, key := range sample.keys {
		cost, err := c.explain(ctx, key)
		if err != nil {
			if refusal = err; fault.Is(err, fault.PermissionDenied) {
				break
			}
			continue
		}
		units, priced = units+cost, priced+1
	}
	if refusal != nil {
		j.note(fmt.Sprint("a trial of the write was refused: ", refusal))
	}
	if priced == 0 {
		return preview{Rows: count}, nil
	}
	return preview{count, new(units / priced * float64(count))}, nil
}

func (c *change) explain(ctx context.Context, key *hengev1.Row) (units float64, _ error) {
	update, deletion := c.writeOf(key)
	request := &hengev1.ExplainRequest{Request: &hengev1.ExplainRequest_Update{Update: update}}
	if deletion != nil {
		request.Request = &hengev1.ExplainRequest_Delete{Delete: deletion}
	}
	explained, err := c.db.Capacity().Explain(ctx, request)
	for _, consumed := range explained.GetConsumed() {
		units += consumed.GetWriteUnits()
	}
	return units, err
}

// sample keeps each key that it is offered with the same chance.
type sample struct {
	keys    []*hengev1.Row
	offered int
}

func (s *sample) offer(key *hengev1.Row) error {
	if s.offered++; len(s.keys) < explainedRows {
		s.keys = append(s.keys, key)
	} else if i := rand.N(s.offered); i < explainedRows {
		s.keys[i] = key
	}
	return nil
}
