package engine

import (
	"github.com/cockroachdb/pebble/v2"

	"github.com/hengedb/henge/pkg/keys"
)

// DropTables deletes the rows of every stored table for which dropped is true. It needs no sync,
// since it runs again when the node starts.
func (e *Engine) DropTables(dropped func(table uint64) bool) error {
	var tables []uint64
	err := e.iterate(keys.Table(0), keys.PrefixEnd([]byte{keys.DataTag}), func(iter *pebble.Iterator) error {
		for valid := iter.First(); valid; {
			table, _, _ := keys.Locate(iter.Key())
			if dropped(table) {
				tables = append(tables, table)
			}
			valid = iter.SeekGE(keys.Table(table + 1))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return e.use(func(db *pebble.DB) error {
		return e.stripes.shared(allStripes, func() error {
			for _, table := range tables {
				if err := db.DeleteRange(keys.Table(table), keys.Table(table+1), pebble.NoSync); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
