package cluster

import (
	"bytes"
	"io"

	"github.com/cockroachdb/pebble/v2"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
)

// Offline stops the node, lets a test look into its database or damage it, and starts the node again. It must not be encrypted.
func (n *Node) Offline(use func(*pebble.DB)) {
	n.Stop()
	comparer := *pebble.DefaultComparer
	comparer.Name, comparer.Split, comparer.ComparePointSuffixes, comparer.CompareRangeSuffixes = "henge.keys.1", keys.Split, bytes.Compare, bytes.Compare
	merger := &pebble.Merger{Name: "henge.record.1", Merge: func(_, operand []byte) (pebble.ValueMerger, error) {
		return &merging{bytes.Clone(operand)}, nil
	}}
	db, err := pebble.Open(n.Disk.PathJoin(Dir, "pebble"), &pebble.Options{
		FS: n.Disk, Comparer: &comparer, Merger: merger, ErrorIfNotExists: true, Logger: quiet{pebble.DefaultLogger},
	})
	require.NoError(n.cluster.t, err)
	use(db)
	require.NoError(n.cluster.t, db.Close())
	require.NoError(n.cluster.t, n.Start())
}

type merging struct{ merged []byte }

func (m *merging) MergeNewer(operand []byte) (err error) {
	m.merged, err = record.MergeStored(m.merged, bytes.Clone(operand))
	return err
}

func (m *merging) MergeOlder(operand []byte) error { return m.MergeNewer(operand) }

func (m *merging) Finish(bool) ([]byte, io.Closer, error) { return m.merged, nil, nil }

type quiet struct{ pebble.Logger }

func (quiet) Infof(string, ...any) {}
