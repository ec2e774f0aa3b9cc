package engine

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"
)

// Rewrite replaces what a key holds, if it holds anything, with what change returns: nil deletes it. No
// merge into the key can land meanwhile, so change must be quick. As with ApplyUnsynced, a crash may
// lose the result, but only together with everything written after it.
func (e *Engine) Rewrite(key []byte, change func(stored []byte) ([]byte, error)) error {
	return e.use(func(db *pebble.DB) error {
		return e.stripes.exclusive(key, func() error {
			stored, err := get(db, key)
			if stored == nil || err != nil {
				return err
			}
			changed, err := change(stored)
			if err != nil || bytes.Equal(changed, stored) {
				return err
			}
			if e.written.Store(true); changed == nil {
				return db.Delete(key, pebble.NoSync)
			}
			return db.Set(key, changed, pebble.NoSync)
		})
	})
}
