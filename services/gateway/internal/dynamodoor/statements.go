package dynamodoor

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/partiql"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

var errExistsAlone = refusal.Invalid("EXISTS can only be used in ExecuteTransaction write requests.")

// statementAction compiles any statement but a SELECT.
func statementAction(s *partiql.Statement, onFailure shape.OnFailure) (*action, error) {
	a := &action{table: s.Table, row: s.Item, update: s.Update, returning: s.Returning, onFailure: onFailure, inserts: s.Verb == partiql.Insert}
	a.complete = func(keys keyschema.Schema) (err error) {
		absent := expression.Not(expression.Exists(expression.Path{Name: keys.Partition[0].Name}.Operand()))
		if s.Verb == partiql.Insert {
			a.operation, a.condition = clusterv1.Operation_OPERATION_PUT, absent
			return nil
		}
		// The WHERE names the key, so it is false of an item that does not exist.
		var keyAlone bool
		if a.row, keyAlone, err = s.Key(keys); err != nil {
			return err
		}
		switch {
		case s.Verb == partiql.Update:
			a.operation, a.condition = clusterv1.Operation_OPERATION_UPDATE, s.Where
		case s.Verb == partiql.Exists:
			a.operation, a.condition = clusterv1.Operation_OPERATION_CHECK, s.Where
		case keyAlone:
			a.operation, a.condition = clusterv1.Operation_OPERATION_DELETE_ROW, nil
		default:
			a.operation, a.condition = clusterv1.Operation_OPERATION_DELETE_ROW, expression.Join(clusterv1.Op_OP_OR, absent, s.Where)
		}
		return nil
	}
	return a, a.checkSize()
}

// statementGet compiles a SELECT of a batch or a transaction, which must be of one item.
func (c *call) statementGet(s *partiql.Statement) get {
	read := &core.Read{Table: c.table(s.Table), Extent: core.OneRow, Columns: s.Attributes(), Filter: s.Where}
	read.Bind = func(t *schema.Table) error {
		keys, err := c.bind(t)
		if err != nil {
			return err
		}
		if read.Key, _, err = s.Key(keys); err != nil || s.Index != "" {
			return refusal.Invalid("Select statements within a batch or a transaction must specify the primary key in the where clause.")
		}
		return keys.CheckKey(read.Key)
	}
	return get{read, s.Selected}
}

// parseAlone parses a statement that is in no batch or transaction.
func parseAlone(r *shape.ExecuteStatement) (*partiql.Statement, error) {
	s, err := partiql.Parse(r.Statement, r.Parameters)
	switch {
	case err != nil, s.Verb == partiql.Select:
	case s.Verb == partiql.Exists:
		err = errExistsAlone
	case r.NextToken != "":
		err = errNextToken
	}
	return s, err
}

func (c *call) executeStatement(r *shape.ExecuteStatement) error {
	s, err := parseAlone(r)
	if err != nil {
		return err
	}
	c.out.FieldStart("Items")
	c.out.ArrStart()
	if s.Verb == partiql.Select {
		selected, err := c.selectPage(s, r, c.encodeItems)
		if err != nil {
			return err
		}
		if c.out.ArrEnd(); selected.unfinished() {
			c.text("NextToken", selected.token(r))
			c.item("LastEvaluatedKey", selected.after)
		}
	} else {
		item, err := c.executeWrite(s, r.OnFailure)
		if err != nil {
			return err
		}
		if item != nil {
			dynamojson.EncodeItem(c.out, item)
		}
		c.out.ArrEnd()
	}
	return c.consumed(r.Consumption, ofOneTable)
}

// executeWrite returns the item that the statement asks for, if there is one.
func (c *call) executeWrite(s *partiql.Statement, onFailure shape.OnFailure) (schema.Row, error) {
	a, err := statementAction(s, onFailure)
	if err != nil {
		return nil, err
	}
	return c.perform(a, 0)
}

func (c *call) executeTransaction(r *shape.ExecuteTransaction) error {
	var gets []get
	var actions []*action
	for i, statement := range r.TransactStatements {
		s, err := partiql.Parse(statement.Statement, statement.Parameters)
		switch {
		case err != nil:
		case s.Verb == partiql.Select:
			gets = append(gets, c.statementGet(s))
		case s.Returning != "":
			err = refusal.Invalid("RETURNING clause is not supported in ExecuteTransaction.")
		default:
			var a *action
			a, err = statementAction(s, statement.OnFailure)
			actions = append(actions, a)
		}
		if err != nil {
			return refusal.Invalid("Validation failed in TransactStatements[%d]: %v", i, err)
		}
	}

	var err error
	switch {
	case gets != nil && actions != nil:
		err = refusal.Invalid("ExecuteTransaction API does not support both read and write operations in the same request.")
	case gets != nil:
		err = c.transactGet(gets)
	default:
		c.out.FieldStart("Responses")
		c.out.ArrEmpty()
		err = c.transactWrite(actions, r.ClientRequestToken)
	}
	if err != nil {
		return err
	}
	return c.consumed(r.Consumption, ofTransaction)
}
