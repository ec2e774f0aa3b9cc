package dynamodoor

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"

	"github.com/cespare/xxhash/v2"
	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/partiql"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

var errNextToken = refusal.Invalid("NextToken does not match request")

// errNoRoom leaves a page out of the response, and so off the bill.
var errNoRoom = errors.New("the response has no room for the page")

// selection is a SELECT, and how far it has got.
type selection struct {
	*partiql.Statement
	// plan is for that definition of the table.
	plan    partiql.Plan
	planned *schema.Table
	// query counts those of the plan, of which a scan has one, and after is a key in that.
	query, queries int
	after          schema.Row
}

func (s *selection) unfinished() bool { return s.query < s.queries }

// selectPage makes the plan's queries in turn, until the page is full.
func (c *call) selectPage(statement *partiql.Statement, r *shape.ExecuteStatement, take func(*core.Page, func(schema.Row) schema.Row) error) (*selection, error) {
	s, rowsLeft, bytes := &selection{Statement: statement}, int(min(cmp.Or(r.Limit, math.MaxInt32), math.MaxInt32)), 0
	if err := s.resume(r); err != nil {
		return nil, err
	}
	for first := true; first || s.after == nil && s.unfinished() && rowsLeft > 0 && bytes < limits.PageBytes; first = false {
		read := &core.Read{
			Table: c.table(s.Table), Index: s.Index, Consistency: levelOf(r.ConsistentRead), Columns: s.Attributes(), Filter: s.Where,
			Sweep: &core.Sweep{Rows: uint32(rowsLeft), After: s.after},
		}
		read.Bind = func(t *schema.Table) error { return c.bindSelection(s, read, t) }
		err := c.read(read, func(page *core.Page) error {
			if err := take(page, s.Selected); err != nil {
				return err
			}
			rows, size := page.Evaluated()
			if rowsLeft, bytes, s.after = rowsLeft-rows, bytes+size, page.LastKey(); s.after == nil {
				s.query++
			}
			return nil
		})
		if fault.Is(err, fault.InvalidPageToken) {
			return nil, errNextToken
		} else if !first && (fault.Is(err, fault.Throttled) || errors.Is(err, errNoRoom)) {
			break // What has been read has been paid for.
		} else if err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (c *call) bindSelection(s *selection, read *core.Read, t *schema.Table) error {
	keys, err := c.bind(t)
	if err == nil {
		keys, err = keys.Through(s.Index)
	}
	if err != nil {
		return err
	}
	if s.planned != t {
		if s.plan, err = s.Plan(keys); err != nil {
			return err
		}
		s.planned = t
	}
	switch s.queries = max(len(s.plan.Queries), 1); {
	case s.query >= s.queries, s.after != nil && keys.CheckKey(s.after) != nil:
		err = errNextToken
	case s.plan.Queries == nil:
		read.Extent, read.FirstToken, read.LastToken, read.Reverse = core.Tokens, math.MinInt64, math.MaxInt64, false
	default:
		err = keys.Locate(read, s.plan.Queries[s.query], s.plan.Forward)
	}
	return cmp.Or(err, keys.CheckRead(read))
}

// A token is a digest of its statement, the number of a query, and any key as JSON. It needs no signature: it
// says no more than an ExclusiveStartKey.
const digestBytes = 8

func digestOf(r *shape.ExecuteStatement) uint64 {
	return xxhash.Sum64(append(value.NewList(r.Parameters...), r.Statement...))
}

func (s *selection) token(r *shape.ExecuteStatement) string {
	token := append(binary.BigEndian.AppendUint64(nil, digestOf(r)), byte(s.query))
	if s.after != nil {
		key, _ := jsonItem(s.after).MarshalJSON() // It cannot fail.
		token = append(token, key...)
	}
	return base64.RawURLEncoding.EncodeToString(token)
}

func (s *selection) resume(r *shape.ExecuteStatement) error {
	if r.NextToken == "" {
		return nil
	}
	token, err := base64.RawURLEncoding.DecodeString(r.NextToken)
	if err != nil || len(token) <= digestBytes || binary.BigEndian.Uint64(token) != digestOf(r) {
		return errNextToken
	}
	if s.query = int(token[digestBytes]); len(token) > digestBytes+1 {
		if s.after, err = dynamojson.DecodeItem(jx.DecodeBytes(token[digestBytes+1:])); err != nil {
			return errNextToken
		}
	}
	return nil
}
