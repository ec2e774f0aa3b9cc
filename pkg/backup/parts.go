package backup

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// readParts passes on a table's live rows, in the order of their keys within each piece.
func (t *Taking) readParts(ctx context.Context, stored *clusterv1.Table, take func(part *clusterv1.Part, rows int64) error) error {
	table, err := schema.Compile(stored)
	if err != nil {
		return err
	}
	pieces := t.cut.Pieces
	if !table.Ordered() {
		pieces = []*clusterv1.Piece{{Keyspace: table.KeyspaceId, FirstToken: math.MinInt64, LastToken: math.MaxInt64}}
	}
	p := &parts{statics: table.StaticCells(), take: take}
	for _, piece := range pieces {
		if piece.Keyspace != table.KeyspaceId {
			continue
		}
		target, end := &clusterv1.Target{TableId: table.Id, TableVersion: table.Version, Unpriced: true}, keys.TokenEnd(table.Id, piece.LastToken)
		for at := (&clusterv1.Cursor{Key: keys.TokenStart(table.Id, piece.FirstToken)}); at != nil; {
			read := &clusterv1.Read{Target: target, Span: &clusterv1.Span{Start: at.Key, End: end}, RowSeen: at.RowSeen, Limit: limits.PageEntries, StaticsAlone: true}
			response, err := t.cluster.do(ctx, &step{Kind: &clusterv1.BackupStepRequest_Read{Read: &clusterv1.ReadCut{Cut: t.cut.Id, Piece: piece, Read: read}}})
			if err == nil {
				err = p.addRows(response.Page.Rows)
			}
			if err != nil {
				return err
			}
			at = response.Page.Next
		}
	}
	return p.flush()
}

// parts gathers rows as they are stored: a page repeats a partition's static cells in each row, and a part has them once.
type parts struct {
	statics [][]byte
	take    func(part *clusterv1.Part, rows int64) error

	entries     []*clusterv1.Entry
	rows, bytes int64
	partition   []byte
}

func (p *parts) addRows(rows []*clusterv1.Entry) error {
	for _, row := range rows {
		if p.rows++; len(p.statics) == 0 {
			p.add(row.Key, row.Record)
		} else if err := p.addApart(row); err != nil {
			return err
		}
	}
	if p.bytes < partBytes {
		return nil
	}
	return p.flush()
}

func (p *parts) addApart(row *clusterv1.Entry) error {
	own, err := record.Decode(row.Record)
	if err != nil {
		return err
	}
	isStatic := func(cell record.Cell) bool {
		_, found := slices.BinarySearchFunc(p.statics, cell.Column, bytes.Compare)
		return found
	}
	if partition := row.Key[:keys.Split(row.Key)]; !bytes.Equal(partition, p.partition) {
		p.partition = partition
		if cells := slices.DeleteFunc(slices.Clone(own.Cells), func(cell record.Cell) bool { return !isStatic(cell) }); len(cells) > 0 {
			p.add(partition, record.Record{Cells: cells}.Encode())
		}
	}
	if own.Cells = slices.DeleteFunc(own.Cells, isStatic); len(own.Cells) > 0 {
		p.add(row.Key, own.Encode())
	}
	return nil
}

func (p *parts) add(key, stored []byte) {
	p.entries, p.bytes = append(p.entries, &clusterv1.Entry{Key: keys.FromToken(key), Record: stored}), p.bytes+int64(len(key)+len(stored))
}

func (p *parts) flush() error {
	if len(p.entries) == 0 {
		return nil
	}
	part, rows := &clusterv1.Part{Entries: p.entries}, p.rows
	p.entries, p.rows, p.bytes = nil, 0, 0
	return p.take(part, rows)
}
