// Package engine is a storage node's Pebble database: one commit loop for all durable writes, and
// bounded reads of what is stored.
//
// The first byte of a key says whose it is: keys.DataTag for tables, and the tags below.
package engine

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
)

// The first bytes of a node's own keys.
const (
	CatalogTag = 'c'
	HintTag    = 'h'
)

var errClosed = fault.New(fault.Unavailable, "a storage node is stopping; retry")

// Config says where and how to open the database.
type Config struct {
	Env        environment.Env
	FS         vfs.FS
	Dir        string
	CacheBytes int64
	// MustExist refuses to start an empty database where there should be a full one.
	MustExist bool
}

// Engine is safe for concurrent use.
type Engine struct {
	env       environment.Env
	commits   *committer
	collapser *collapser
	loops     sync.WaitGroup
	stripes   stripes

	// Pebble panics if it is used once closed, so whatever is not one of the loops holds this shared.
	mu sync.RWMutex
	db *pebble.DB
}

// Open opens or creates the database, and recovers what its log holds.
func Open(config Config) (*Engine, error) {
	e := &Engine{env: config.Env, commits: newCommitter(config.Env), collapser: newCollapser(config.Env)}
	db, err := pebble.Open(config.Dir, options(config, newMerger(e.collapser.nominate)))
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", config.Dir, err)
	}
	e.db = db
	e.loops.Go(func() { e.commits.run(db, &e.stripes) })
	e.loops.Go(func() { e.collapser.run(db, &e.stripes) })
	config.Env.Gauge("henge.storage.disk_bytes", "Disk space that the node's database takes.", func() int64 { return int64(e.DiskBytes()) })
	return e, nil
}

// Close finishes the writes that are queued, and closes the database.
func (e *Engine) Close() error {
	e.commits.queue.Close()
	e.collapser.queue.Close()
	e.loops.Wait()
	e.mu.Lock()
	defer e.mu.Unlock()
	db := e.db
	e.db = nil
	return db.Close()
}

func (e *Engine) use(work func(*pebble.DB) error) error {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.db == nil {
		return errClosed
	}
	err := work(e.db)
	if err != nil && pebble.IsCorruptionError(err) {
		return fault.New(fault.Corrupt, "a storage node's files are damaged; its log names them")
	}
	return err
}

// Get returns the value of a key, or nil.
func (e *Engine) Get(key []byte) (stored []byte, err error) {
	err = e.use(func(db *pebble.DB) error {
		stored, err = get(db, key)
		return err
	})
	return stored, err
}

func get(db *pebble.DB, key []byte) ([]byte, error) {
	stored, closer, err := db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	stored = bytes.Clone(stored)
	return stored, closer.Close()
}

// Each visits the keys from start up to end, until visit returns false. What it is given is valid
// only during the call.
func (e *Engine) Each(start, end []byte, visit func(key, stored []byte) bool) error {
	return e.iterate(start, end, func(iter *pebble.Iterator) error {
		for valid := iter.First(); valid; valid = iter.Next() {
			stored, err := iter.ValueAndErr()
			if err != nil || !visit(iter.Key(), stored) {
				return err
			}
		}
		return nil
	})
}

// iterate lends work an iterator, and returns any error that the iterator ended with.
func (e *Engine) iterate(start, end []byte, work func(*pebble.Iterator) error) error {
	return e.use(func(db *pebble.DB) error {
		iter, err := db.NewIter(&pebble.IterOptions{LowerBound: start, UpperBound: end, UseL6Filters: true})
		if err != nil {
			return err
		}
		return errors.Join(work(iter), iter.Close())
	})
}

// DiskBytes returns the space that the database's files take.
func (e *Engine) DiskBytes() (size uint64) {
	_ = e.use(func(db *pebble.DB) error {
		size = db.Metrics().DiskSpaceUsage()
		return nil
	})
	return size
}
