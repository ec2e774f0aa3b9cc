package system

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/core"
)

// versioned is a revision's version, with the digests that the next need not make again. It is immutable.
type versioned struct {
	revision uint64
	version  uuid.UUID
	digests  map[*schema.Table]uint64
}

// latestVersion is of the whole schema, whatever the caller may see of it, so that it is the same for all.
func (t *Tables) latestVersion(ctx context.Context, c *core.Core) (value.Value, error) {
	whole, err := c.Schema(access.Own(ctx))
	if err != nil {
		return nil, err
	}
	return idOf(t.version(whole)), nil
}

// version names a schema. Unlike its revision, it stays the same when ranges move or an index has been built,
// so two answers disagree only if somebody changed the schema between them.
func (t *Tables) version(s *core.Schema) uuid.UUID {
	last := t.last.Load()
	if last.revision == s.Revision {
		return last.version
	}
	next, content := &versioned{revision: s.Revision, digests: make(map[*schema.Table]uint64, len(last.digests))}, []byte(s.ClusterID)
	for _, k := range s.Keyspaces {
		if t.Has(k.Name) {
			continue
		}
		content = fmt.Appendf(content, "%d %v %d %q %q", k.Id, k.Replication, k.DefaultMode, k.Options, k.Types)
		for _, table := range k.Tables {
			digest, known := last.digests[table]
			if !known {
				digest = digestOf(table)
			}
			next.digests[table], content = digest, binary.BigEndian.AppendUint64(content, digest)
		}
	}
	next.version = uuid.NewMD5(uuid.Nil, content)
	t.last.Store(next)
	return next.version
}

func digestOf(table *schema.Table) uint64 {
	d := proto.CloneOf(table.Definition)
	d.Expiry = nil // It has a status too, and CQL does not show it.
	for _, ix := range table.Indexes {
		index := proto.CloneOf(ix.Definition)
		index.Status, d.Indexes = nil, append(d.Indexes, index)
	}
	content, _ := proto.MarshalOptions{Deterministic: true}.MarshalAppend(binary.AppendVarint(nil, table.Created), d) // It came in a message.
	return xxhash.Sum64(content)
}
