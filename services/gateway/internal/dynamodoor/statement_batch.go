package dynamodoor

import (
	"sync"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/partiql"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// batchStatement has a get or an action, unless it has failed before either was made. Its outcome is its get's.
type batchStatement struct {
	batchGet
	action *action
}

func (c *call) batchExecuteStatement(r *shape.BatchExecuteStatement) error {
	statements := make([]batchStatement, len(r.Statements))
	var gets []*batchGet
	writes, seen := 0, map[string]bool{}
	for i := range statements {
		s := &statements[i]
		key, err := c.prepareStatement(s, r.Statements[i])
		if fault.Is(err, fault.PermissionDenied, fault.Unauthenticated) {
			return err
		}
		if s.failure = err; err != nil {
			s.action = nil
			continue
		}
		identity := keyschema.Identity(s.table, key)
		if seen[identity] {
			return errDuplicates
		}
		if seen[identity] = true; s.action == nil {
			gets = append(gets, &s.batchGet)
		} else {
			writes++
		}
	}
	if writes > 0 && gets != nil {
		return refusal.Invalid("Read and write requests together in the same batch is not supported.")
	}

	c.getAll(gets)
	var writing sync.WaitGroup
	for i := range statements {
		if s := &statements[i]; s.action != nil {
			writing.Go(func() {
				var item schema.Row
				if item, s.failure = c.perform(s.action, i); item != nil {
					s.found, _ = jsonItem(item).MarshalJSON() // It cannot fail.
				}
			})
		}
	}
	writing.Wait()

	c.out.FieldStart("Responses")
	c.out.ArrStart()
	for i := range statements {
		c.encodeOutcome(&statements[i].batchGet)
	}
	c.out.ArrEnd()
	return c.consumed(r.Consumption, ofBatch)
}

// prepareStatement returns the key of the statement's item.
func (c *call) prepareStatement(s *batchStatement, r shape.BatchStatementRequest) (schema.Row, error) {
	parsed, err := partiql.Parse(r.Statement, r.Parameters)
	if err != nil {
		return nil, err
	}
	switch s.table = parsed.Table; parsed.Verb {
	case partiql.Exists:
		return nil, errExistsAlone
	case partiql.Select:
		s.get = c.statementGet(parsed)
		s.Consistency = levelOf(r.ConsistentRead)
		err = c.core.Check(c.ctx, s.Read)
		return s.Key, err
	}
	if s.action, err = statementAction(parsed, r.OnFailure); err != nil {
		return nil, err
	}
	if err := c.core.CheckWrite(c.ctx, c.writeOf(s.action, 0)); err != nil {
		return nil, err
	}
	return s.action.keys.KeyOf(s.action.row), nil
}

func (c *call) encodeOutcome(s *batchGet) {
	c.out.ObjStart()
	if c.text("TableName", s.table); s.failure != nil {
		c.out.FieldStart("Error")
		refusal.From(s.failure).EncodeAsItem(c.out)
	} else if s.found != nil {
		c.out.FieldStart("Item")
		c.out.Raw(s.found)
	}
	c.out.ObjEnd()
}
