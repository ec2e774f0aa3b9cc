package wire

import (
	"crypto/sha256"
	"slices"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// The kinds of result.
const (
	voidResult = iota + 1
	rowsResult
	keyspaceResult
	preparedResult
	changeResult
)

// The flags of metadata.
const (
	oneTable = 1 << iota
	morePages
	noMetadata
	metadataChanged
)

// IDBytes is the length of a prepared statement's id, and of its metadata's.
const IDBytes = 16

// Metadata says how rows are described. The zero Metadata has their columns sent.
type Metadata struct {
	Skip bool
	// NewID replaces the one that the driver has.
	NewID []byte
}

var void = appendInt(nil, voidResult)

// SetResult takes nil for a statement that has nothing to say.
func (r *Response) SetResult(result *statement.Result, metadata Metadata) {
	switch r.Opcode = Result; {
	case result == nil:
		r.Body = void
	case len(result.Columns) > 0:
		size := 16 + len(result.PagingState)
		if !metadata.Skip {
			size += 32 * (len(result.Columns) + 2)
		}
		r.Body = appendMetadata(appendInt(make([]byte, 0, size), rowsResult), r.Version, result.Columns, result.PagingState, metadata)
		r.Body, r.Rows = appendInt(r.Body, result.Count), result.Rows
	case result.Keyspace != "":
		r.Body = appendString(appendInt(nil, keyspaceResult), result.Keyspace)
	case result.Change != nil:
		r.Body = appendChange(appendInt(nil, changeResult), *result.Change)
	default:
		r.Body = void
	}
}

// SetPrepared answers PREPARE.
func (r *Response) SetPrepared(id, metadataID []byte, signature *statement.Signature) {
	out := appendShortBytes(appendInt(nil, preparedResult), id)
	if r.Version == V5 {
		out = appendShortBytes(out, metadataID)
	}
	flags := tableFlag(signature.Variables)
	out = appendInt(appendInt(appendInt(out, flags), len(signature.Variables)), len(signature.PartitionKey))
	for _, variable := range signature.PartitionKey {
		out = appendShort(out, variable)
	}
	out = appendColumns(out, r.Version, flags, signature.Variables)
	r.Opcode, r.Body = Result, appendMetadata(out, r.Version, signature.Columns, nil, Metadata{Skip: len(signature.Columns) == 0})
}

// MetadataID is the same for the same columns, on any gateway.
func MetadataID(columns []statement.Column) []byte {
	sum := sha256.Sum256(appendColumns(nil, V5, 0, columns))
	return sum[:IDBytes]
}

func appendMetadata(out []byte, version int, columns []statement.Column, pagingState []byte, metadata Metadata) []byte {
	flags := noMetadata
	if !metadata.Skip {
		flags = tableFlag(columns)
	}
	if len(pagingState) > 0 {
		flags |= morePages
	}
	if metadata.NewID != nil {
		flags |= metadataChanged
	}
	if out = appendInt(appendInt(out, flags), len(columns)); flags&morePages != 0 {
		out = append(appendInt(out, len(pagingState)), pagingState...)
	}
	if flags&metadataChanged != 0 {
		out = appendShortBytes(out, metadata.NewID)
	}
	if metadata.Skip {
		return out
	}
	return appendColumns(out, version, flags, columns)
}

func tableFlag(columns []statement.Column) int {
	if len(columns) == 0 || slices.ContainsFunc(columns, func(c statement.Column) bool { return c.Keyspace != columns[0].Keyspace || c.Table != columns[0].Table }) {
		return 0
	}
	return oneTable
}

func appendColumns(out []byte, version, flags int, columns []statement.Column) []byte {
	for i := range columns {
		c := &columns[i]
		if i == 0 || flags&oneTable == 0 {
			out = appendStrings(out, c.Keyspace, c.Table)
		}
		out = appendType(appendString(out, c.Name), version, c.Keyspace, c.Type)
	}
	return out
}

func appendChange(out []byte, change statement.Change) []byte {
	if out = appendStrings(out, change.Kind, change.Target, change.Keyspace); change.Target != "KEYSPACE" {
		out = appendString(out, change.Name)
	}
	return out
}
