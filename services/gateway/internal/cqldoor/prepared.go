package cqldoor

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/wire"
)

// A prepared statement keeps about so much of its table, and so much for each variable and column.
const preparedBytes, columnBytes = 4 << 10, 512

// preparedID is the same on every gateway, since drivers prepare on one node and refuse another id from the next.
type preparedID [wire.IDBytes]byte

// preparedKey keeps each user's statements apart. An id is a hash of a text, so whether one is known would tell what others have sent.
type preparedKey struct {
	user string
	id   preparedID
}

// prepared is shared by all of a user's connections.
type prepared struct {
	compiled
	preparedKey
	weight int64
	// declared has the columns that PREPARE gave, and latest those of the last result.
	declared *shape
	latest   atomic.Pointer[shape]
	// used is cleared as the cache looks for what to evict.
	used atomic.Bool
}

// shape is the columns of a result.
type shape struct {
	columns []statement.Column
	id      []byte
	// fixed is set unless a change of the schema could add to them.
	fixed bool
}

func newPrepared(user string, c compiled, signature *statement.Signature) *prepared {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s%s", len(c.keyspace), c.keyspace, c.text))
	p := &prepared{
		compiled: c, preparedKey: preparedKey{user, preparedID(sum[:])},
		// Its plan takes about as much again as its syntax.
		weight:   int64(preparedBytes + 2*c.bytes + columnBytes*(len(signature.Variables)+len(signature.Columns))),
		declared: &shape{columns: signature.Columns, id: wire.MetadataID(signature.Columns)},
	}
	p.declared.fixed = !c.allColumns && !slices.ContainsFunc(signature.Columns, func(c statement.Column) bool { return holdsUserType(c.Type) })
	p.latest.Store(p.declared)
	return p
}

func holdsUserType(t value.Type) bool {
	return t.Name != "" || slices.ContainsFunc(t.Elements, holdsUserType)
}

// describe leaves out a result's columns only if the driver is sure to have the right ones. Version 4 cannot say which
// it has, and another client may have prepared the statement again since they changed.
func (p *prepared) describe(result *statement.Result, version int, request *wire.Request) wire.Metadata {
	switch {
	case result == nil || len(p.declared.columns) == 0:
		return wire.Metadata{}
	case version == wire.V4:
		return wire.Metadata{Skip: request.SkipMetadata && p.declared.fixed && p.declared.has(result.Columns)}
	}
	latest := p.latest.Load()
	if !latest.has(result.Columns) {
		latest = &shape{columns: result.Columns, id: wire.MetadataID(result.Columns)}
		p.latest.Store(latest)
	}
	if !bytes.Equal(latest.id, request.MetadataID) {
		return wire.Metadata{NewID: latest.id}
	}
	return wire.Metadata{Skip: request.SkipMetadata}
}

func (s *shape) has(columns []statement.Column) bool {
	if len(columns) == len(s.columns) && len(columns) > 0 && &columns[0] == &s.columns[0] {
		return true
	}
	return slices.EqualFunc(columns, s.columns, func(a, b statement.Column) bool { return a.Name == b.Name && cqltype.Same(a.Type, b.Type) })
}

func unprepared(id []byte) error {
	e := refusal.New(refusal.Unprepared, "Prepared query with ID %.32x not found on this gateway, or its table has changed; prepare it again", id)
	e.ID = id
	return e
}
