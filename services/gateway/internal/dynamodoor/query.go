package dynamodoor

import (
	"cmp"
	"math"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// pager is a Query or a Scan that is being compiled.
type pager struct {
	*shape.Paging
	scope      *expression.Scope
	read       *core.Read
	projection expression.Projection
	// locate says what the read covers, and outside is the refusal of a start key that it does not.
	locate  func(keyschema.Schema) error
	outside error
}

func (c *call) newPager(r *shape.Paging, limit int64, expressions, legacy parameters) *pager {
	return &pager{
		Paging: r,
		scope: expression.NewScope(r.ExpressionAttributeNames, r.ExpressionAttributeValues,
			append(parameters{{Name: "ProjectionExpression", Given: r.ProjectionExpression != nil}, {Name: "FilterExpression", Given: r.FilterExpression != nil}}, expressions...),
			append(parameters{{Name: "AttributesToGet", Given: r.AttributesToGet != nil}, {Name: "ConditionalOperator", Given: r.ConditionalOperator != ""}}, legacy...)),
		read: &core.Read{
			Table: c.table(r.TableName), Index: r.IndexName, Consistency: levelOf(r.ConsistentRead), WholeRows: r.Select == "ALL_ATTRIBUTES",
			Sweep: &core.Sweep{Rows: uint32(min(limit, math.MaxInt32)), After: r.ExclusiveStartKey},
		},
	}
}

func (c *call) query(r *shape.Query) error {
	p := c.newPager(&r.Paging, r.Limit, parameters{{Name: "KeyConditionExpression", Given: r.KeyConditionExpression != nil}},
		parameters{{Name: "QueryFilter", Given: r.QueryFilter != nil}, {Name: "KeyConditions", Given: r.KeyConditions != nil}})
	conditions := p.scope.KeyConditions(r.KeyConditionExpression, r.KeyConditions)
	p.outside = refusal.Invalid("The provided starting key is outside query boundaries based on provided conditions")
	p.locate = func(keys keyschema.Schema) error {
		if err := keys.Locate(p.read, conditions, r.ScanIndexForward == nil || *r.ScanIndexForward); err != nil {
			return err
		}
		for _, name := range schema.ColumnsIn(p.read.Filter) {
			if keys.Has(name) && r.QueryFilter != nil {
				return refusal.Invalid("QueryFilter can only contain non-primary key attributes: Primary key attribute: %s", name)
			} else if keys.Has(name) {
				return refusal.Invalid("Filter Expression can only contain non-primary key attributes: Primary key attribute: %s", name)
			}
		}
		return nil
	}
	return c.page(p, r.QueryFilter)
}

func (c *call) scan(r *shape.Scan) error {
	segment, segments := int64(0), int64(1)
	switch {
	case r.Segment == nil && r.TotalSegments == nil:
	case r.TotalSegments == nil:
		return refusal.Invalid("The TotalSegments parameter is required but was not present in the request when Segment parameter is present")
	case r.Segment == nil:
		return refusal.Invalid("The Segment parameter is required but was not present in the request when parameter TotalSegments is present")
	case *r.Segment >= *r.TotalSegments:
		return refusal.Invalid("The Segment parameter is zero-based and must be less than parameter TotalSegments: Segment: %d is not less than TotalSegments: %d", *r.Segment, *r.TotalSegments)
	default:
		segment, segments = *r.Segment, *r.TotalSegments
	}
	p := c.newPager(&r.Paging, r.Limit, nil, parameters{{Name: "ScanFilter", Given: r.ScanFilter != nil}})
	p.read.Extent = core.Tokens
	p.read.FirstToken, p.read.LastToken = keys.Segment(int(segment), int(segments))
	p.outside = refusal.Invalid("The provided starting key is invalid: Invalid ExclusiveStartKey. Please use ExclusiveStartKey with correct Segment. TotalSegments: %d Segment: %d", segments, segment)
	p.locate = func(keyschema.Schema) error { return nil }
	return c.page(p, r.ScanFilter)
}

func (c *call) page(p *pager, legacyFilter map[string]shape.Condition) error {
	p.read.Filter = cmp.Or(p.scope.Condition("FilterExpression", p.FilterExpression), p.scope.Filter(legacyFilter, p.ConditionalOperator))
	p.projection = p.scope.Projection(p.ProjectionExpression, p.AttributesToGet)
	if err := cmp.Or(p.scope.Finish(), p.checkSelect()); err != nil {
		return err
	}
	p.read.Bind = func(t *schema.Table) error {
		keys, err := c.bind(t)
		if err != nil {
			return err
		}
		return p.bind(keys)
	}
	err := c.read(p.read, func(page *core.Page) error { return c.renderPage(p, page) })
	if fault.Is(err, fault.InvalidPageToken) {
		return p.outside
	} else if err != nil {
		return err
	}
	return c.consumed(p.Consumption, ofOneTable)
}

func (p *pager) checkSelect() error {
	parameter, selected := "ProjectionExpression", p.Select
	if p.AttributesToGet != nil {
		parameter = "AttributesToGet"
	}
	if selected == "COUNT" {
		selected = "only the Count"
	}
	switch {
	case selected == "SPECIFIC_ATTRIBUTES" && p.projection == nil:
		return refusal.Invalid("Must specify the AttributesToGet or ProjectionExpression when choosing to get SPECIFIC_ATTRIBUTES")
	case selected != "SPECIFIC_ATTRIBUTES" && selected != "" && p.projection != nil:
		return refusal.Invalid("Cannot specify the %s when choosing to get %s", parameter, selected)
	case selected == "ALL_PROJECTED_ATTRIBUTES" && p.IndexName == "":
		return refusal.Invalid("ALL_PROJECTED_ATTRIBUTES can be used only when Querying using an IndexName")
	default:
		return nil
	}
}

func (p *pager) bind(keys keyschema.Schema) (err error) {
	if keys, err = keys.Through(p.IndexName); err != nil {
		return err
	}
	if p.read.Columns = p.projection.Attributes(); p.Select == "COUNT" {
		p.read.Columns = []string{keys.Partition[0].Name}
	}
	if p.ExclusiveStartKey != nil {
		if err := keys.CheckKey(p.ExclusiveStartKey); err != nil {
			return refusal.Invalid("The provided starting key is invalid: %v", err)
		}
	}
	if err := p.locate(keys); err != nil {
		return err
	}
	return keys.CheckRead(p.read)
}

func (c *call) renderPage(p *pager, page *core.Page) error {
	if p.Select != "COUNT" {
		c.out.FieldStart("Items")
		c.out.ArrStart()
		if err := c.encodeItems(page, p.projection.Apply); err != nil {
			return err
		}
		c.out.ArrEnd()
	}
	scanned, _ := page.Evaluated()
	c.out.FieldStart("Count")
	c.out.Int(page.Len())
	c.out.FieldStart("ScannedCount")
	c.out.Int(scanned)
	c.item("LastEvaluatedKey", page.LastKey())
	return nil
}

// encodeItems adds a page's items to the list being written.
func (c *call) encodeItems(page *core.Page, finish func(schema.Row) schema.Row) error {
	for i := range page.Len() {
		item, err := page.Row(i)
		if err != nil {
			return err
		}
		dynamojson.EncodeItem(c.out, finish(item))
	}
	return nil
}
