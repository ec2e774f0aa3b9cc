package schedule

import (
	"context"
	"fmt"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
)

const (
	bookmarkPrefix = "/henge/repair/"
	// A bookmark is leased, so that one of a dropped keyspace goes by itself.
	bookmarkLife = 6 * time.Hour
	etcdPatience = time.Second
)

// bookmark is the state of a range's pass in etcd. Losing it only repeats work, so errors are ignored
// and repairs go on without etcd.
type bookmark struct {
	etcd   *clientv3.Client
	key    string
	stored bool
	lease  clientv3.LeaseID
}

func (s *Scheduler) bookmarkOf(id rangeID) *bookmark {
	return &bookmark{etcd: s.Etcd, key: fmt.Sprintf("%s%d/%016x", bookmarkPrefix, id.keyspace, uint64(id.first))}
}

// load returns nil if there is none.
func (b *bookmark) load(ctx context.Context) *clusterv1.Pass {
	ctx, cancel := context.WithTimeout(ctx, etcdPatience)
	defer cancel()
	response, err := b.etcd.Get(ctx, b.key, clientv3.WithSerializable())
	if b.stored = err == nil && len(response.Kvs) > 0; !b.stored {
		return nil
	}
	state := &clusterv1.Pass{}
	if state.UnmarshalVT(response.Kvs[0].Value) != nil {
		return nil
	}
	b.lease = clientv3.LeaseID(response.Kvs[0].Lease)
	return state
}

func (b *bookmark) save(ctx context.Context, state *clusterv1.Pass) {
	ctx, cancel := context.WithTimeout(ctx, etcdPatience)
	defer cancel()
	if b.lease == clientv3.NoLease {
		granted, err := b.etcd.Grant(ctx, int64(bookmarkLife.Seconds()))
		if err != nil {
			return
		}
		b.lease = granted.ID
	}
	encoded, _ := withoutRowKeys(state).MarshalVT() // Generated marshalling fails only in foreign types.
	if _, err := b.etcd.Put(ctx, b.key, string(encoded), clientv3.WithLease(b.lease)); err != nil {
		b.lease = clientv3.NoLease
	}
	b.stored = true
}

// withoutRowKeys moves each cursor back to the start of its partition, or of its term's entries: etcd is not encrypted.
func withoutRowKeys(state *clusterv1.Pass) *clusterv1.Pass {
	state = proto.CloneOf(state)
	state.Cursor, state.IndexCursor = keys.UpToToken(state.Cursor), keys.UpToToken(state.IndexCursor)
	for node, cursor := range state.Tending.GetCursors() {
		state.Tending.Cursors[node] = keys.UpToToken(cursor)
	}
	return state
}

func (b *bookmark) remove(ctx context.Context) {
	if !b.stored {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, etcdPatience)
	defer cancel()
	_, _ = b.etcd.Delete(ctx, b.key)
	_, _ = b.etcd.Revoke(ctx, b.lease)
}
