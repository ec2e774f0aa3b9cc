package system

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// What Henge tells drivers that it is.
const (
	// ClusterName is the same for all clusters, as drivers compare it only among nodes of one.
	ClusterName = "Henge"
	Partitioner = "Murmur3Partitioner"
	// Drivers choose their queries by releaseVersion. With any but its own, cqlsh prints a warning into every dump.
	releaseVersion = "5.0.0"
	cqlVersion     = "3.4.7"
)

// tokenBits gives each gateway 64 tokens. More would share the ring more evenly, but drivers' work grows with their square.
const tokenBits = 6

// Tokens returns a gateway's, in order. They only spread drivers' requests: any gateway serves any key.
// Each lies in a slice of the ring of its own, at a place that depends on nothing but the gateway's id.
func Tokens(host uuid.UUID) []int64 {
	tokens := make([]int64, 1<<tokenBits)
	for i := range tokens {
		place := xxhash.Sum64(append(host[:], byte(i)))>>tokenBits | 1 // The least token is no node's.
		tokens[i] = math.MinInt64 + int64(uint64(i)<<(64-tokenBits)|place)
	}
	return tokens
}

// TableID returns that of a table or a view. As in Cassandra, it outlasts a TRUNCATE and not a DROP.
func TableID(t *schema.Table) uuid.UUID {
	created := t.Created
	if t.IndexOf != nil {
		created = t.IndexOf.Base.Created
	}
	return uuid.NewMD5(uuid.Nil, slices.Concat(binary.AppendVarint(nil, created), []byte(t.FullName())))
}

func idOf(id uuid.UUID) value.Value {
	v, _ := value.NewUUID(value.UUID, id) // A uuid may be of any version.
	return v
}
