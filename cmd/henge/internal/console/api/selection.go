package api

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/cell"
	"github.com/hengedb/henge/cmd/henge/internal/syntax"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

// search is what the user has typed to pick some rows.
type search struct {
	named
	Index string
	// Partition has a value for each column of that key, or none for a scan.
	Partition []string
	// Operator is empty, or compares the first sort column with From, and To if it is "between".
	Operator, From, To string
	Reverse            bool
	Filter             string
}

// selection is a search that has been checked against its table.
type selection struct {
	search
	// seen has the key that the read goes by, and base the key of the rows themselves.
	seen, base *tabledef.Table
	key        client.Columns
	bounds     *hengev1.KeyRange
	filter     *hengev1.Condition
	// byKey says as conditions what key and bounds do.
	byKey []*hengev1.Condition
}

func (s search) resolve(ctx context.Context, c *Call) (*selection, error) {
	table, err := s.describe(ctx, c)
	if err != nil {
		return nil, err
	}
	selected := &selection{search: s, base: table, key: client.Columns{}}
	if selected.seen, err = table.Seen(ctx, c.DB.Schema(), s.Index, true); err != nil {
		return nil, err
	}
	if table.GetViewOf() != "" {
		if selected.base, err = (named{s.Keyspace, table.GetViewOf()}).describe(ctx, c); err != nil {
			return nil, err
		}
	}
	if strings.TrimSpace(s.Filter) != "" {
		if selected.filter, err = syntax.ParseCondition(s.Filter, selected.seen); err != nil {
			return nil, fmt.Errorf("the filter, %w", err)
		}
	}
	return selected, selected.parseKey()
}

func (s *selection) parse(column, text string) (*hengev1.Value, error) {
	t, _ := s.seen.TypeOf(column) // A key is declared.
	v, err := cell.Parse(t, text)
	if err != nil {
		return nil, tabledef.InColumn(column, err)
	}
	return v.Proto(), nil
}

func (s *selection) parseKey() (err error) {
	names := s.seen.GetPartitionKey()
	switch {
	case len(s.Partition) == 0 && s.Operator == "" && !s.Reverse:
		return nil
	case len(s.Partition) != len(names):
		return fmt.Errorf("a query needs a value for each of %s; a scan takes only a filter", tabledef.List(names))
	}
	for i, name := range names {
		if s.key[name], err = s.parse(name, s.Partition[i]); err != nil {
			return err
		}
		s.byKey = append(s.byKey, client.Equal(name, s.key[name]))
	}
	if s.Operator == "" {
		return nil
	}
	if len(s.seen.Sort()) == 0 {
		return errors.New("the key has no sort column to compare")
	}
	return s.parseBounds(s.seen.Sort()[0])
}

func (s *selection) parseBounds(column string) error {
	from, err := s.parse(column, s.From)
	if err != nil {
		return err
	}
	values, bound := []*hengev1.Value{from}, &hengev1.Bound{Value: from, Exclusive: s.Operator == "<" || s.Operator == ">"}
	var operator hengev1.Operator
	switch s.Operator {
	case "=":
		operator, s.key[column] = hengev1.Operator_OPERATOR_EQUAL, from
	case "<":
		operator, s.bounds = hengev1.Operator_OPERATOR_LESS, &hengev1.KeyRange{Upper: bound}
	case "<=":
		operator, s.bounds = hengev1.Operator_OPERATOR_LESS_OR_EQUAL, &hengev1.KeyRange{Upper: bound}
	case ">":
		operator, s.bounds = hengev1.Operator_OPERATOR_GREATER, &hengev1.KeyRange{Lower: bound}
	case ">=":
		operator, s.bounds = hengev1.Operator_OPERATOR_GREATER_OR_EQUAL, &hengev1.KeyRange{Lower: bound}
	case "begins with":
		operator, s.bounds = hengev1.Operator_OPERATOR_BEGINS_WITH, &hengev1.KeyRange{BeginsWith: from}
	case "between":
		to, err := s.parse(column, s.To)
		if err != nil {
			return err
		}
		operator, values, s.bounds = hengev1.Operator_OPERATOR_BETWEEN, append(values, to), &hengev1.KeyRange{Lower: bound, Upper: &hengev1.Bound{Value: to}}
	default:
		return fmt.Errorf("%.20q is not a comparison", s.Operator)
	}
	s.byKey = append(s.byKey, client.Compare(column, operator, values...))
	return nil
}

// readPage returns one page, which may be empty and still not be the last. Nothing is read ahead, or charged.
func (s *selection) readPage(ctx context.Context, db *client.Client, columns []string, size uint32, token string) ([]*hengev1.Row, string, error) {
	if len(s.key) > 0 {
		page, err := db.QueryPage(ctx, &hengev1.QueryRequest{
			Keyspace: s.Keyspace, Table: s.Table, Index: s.Index, Key: s.key, Range: s.bounds, Reverse: s.Reverse,
			Filter: s.filter, Columns: columns, PageSize: size, PageToken: token,
		})
		return page.GetRows(), page.GetNextPageToken(), err
	}
	var page *hengev1.ScanResponse
	var err error
	for page, err = range db.ScanPages(ctx, &hengev1.ScanRequest{
		Keyspace: s.Keyspace, Table: s.Table, Index: s.Index, Filter: s.filter, Columns: columns, PageSize: size, PageToken: token, SinglePage: true,
	}) {
		continue // To the stream's end, so that the gateway does not take it for cancelled.
	}
	return page.GetRows(), page.GetNextPageToken(), err
}
