package statement

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// storagePlaces spares people the 30 digits that dividing by a GiB leaves.
const storagePlaces = 9

// Grids lays a statement out for people.
func (s *Statement) Grids() [][][]string {
	span := fmt.Sprintf("from %s until %s", cmp.Or(s.Since, "the start"), cmp.Or(s.Until, "now"))
	grids := [][][]string{{{"No usage " + span + "."}}}
	if len(s.Usage) > 0 {
		grids = [][][]string{{{"Usage " + span + "."}}, s.usageGrid()}
	}
	if len(s.Storage) > 0 {
		grids = append(grids, s.storageGrid())
	}
	return grids
}

func (s *Statement) usageGrid() [][]string {
	cells := func(u Units, names ...string) []string {
		row := append(names, humanize.Commaf(u.Read), humanize.Commaf(u.Write), humanize.Comma(int64(u.Requests)), humanize.Comma(int64(u.Throttled)), "")
		if u.Cost != nil {
			row[len(row)-1] = u.Cost.String()
		}
		return row
	}
	grid := [][]string{{"START", "KEYSPACE", "TABLE", "INDEX", "PRINCIPAL", "READ UNITS", "WRITE UNITS", "REQUESTS", "THROTTLED", "COST, " + s.Currency}}
	for _, u := range s.Usage {
		grid = append(grid, cells(u.Units, u.Start, u.Keyspace, u.Table, u.Index, u.Principal))
	}
	return terminal.WithoutEmptyColumns(append(grid, cells(s.Total.Units, "", "total", "", "", "")))
}

func (s *Statement) storageGrid() [][]string {
	cells := func(size Size, keyspace, table string) []string {
		var indexes, cost string
		if size.IndexBytes > 0 {
			indexes = humanize.IBytes(size.IndexBytes)
		}
		if size.CostPerMonth != nil {
			cost = size.CostPerMonth.Rounded(storagePlaces).String()
		}
		return []string{keyspace, table, humanize.IBytes(size.Bytes), indexes, cost}
	}
	grid := [][]string{{"KEYSPACE", "TABLE", "STORED", "IN INDEXES", "COST PER MONTH, " + s.Currency}}
	for _, storage := range s.Storage {
		grid = append(grid, cells(storage.Size, storage.Keyspace, storage.Table))
	}
	return terminal.WithoutEmptyColumns(append(grid, cells(s.Total.Size, "total", "")))
}

// HotGrid lays hot keys out for people.
func HotGrid(keys []*hengev1.HotKey) [][]string {
	if len(keys) == 0 {
		return [][]string{{"No key has been used lately."}}
	}
	grid := [][]string{{"KEYSPACE", "TABLE", "SHARE", "READ UNITS/S", "WRITE UNITS/S", "THROTTLED/S", "TOKEN", "KEY"}}
	for _, key := range keys {
		grid = append(grid, []string{
			key.GetKeyspace(), key.GetTable(), fmt.Sprintf("%.1f%%", 100*key.GetShare()),
			fmt.Sprintf("%.1f", key.GetReadUnits()), fmt.Sprintf("%.1f", key.GetWriteUnits()), fmt.Sprintf("%.1f", key.GetThrottled()),
			fmt.Sprint(key.GetToken()), key.GetKey(),
		})
	}
	return grid
}
