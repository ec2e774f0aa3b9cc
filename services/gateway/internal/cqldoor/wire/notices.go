package wire

import (
	"net/netip"
	"slices"

	"github.com/google/uuid"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// CQLVersion is that of Cassandra 5.0.
const CQLVersion = "3.4.7"

// The types of event.
const (
	TopologyChange = "TOPOLOGY_CHANGE"
	StatusChange   = "STATUS_CHANGE"
	SchemaChange   = "SCHEMA_CHANGE"
)

// SetSupported answers OPTIONS.
func (r *Response) SetSupported() {
	out := appendList(appendString(appendShort(nil, 3), "PROTOCOL_VERSIONS"), "4/v4", "5/v5")
	out = appendList(appendString(out, "COMPRESSION"), string(Snappy), string(LZ4))
	r.Opcode, r.Body = Supported, appendList(appendString(out, "CQL_VERSION"), CQLVersion)
}

// SetAuthenticate answers STARTUP, with the name for which every driver sends a user name and a password.
func (r *Response) SetAuthenticate() {
	r.Opcode, r.Body = Authenticate, appendString(nil, "org.apache.cassandra.auth.PasswordAuthenticator")
}

// SetAuthSuccess answers AUTH_RESPONSE, with no token.
func (r *Response) SetAuthSuccess() { r.Opcode, r.Body = AuthSuccess, appendInt(nil, -1) }

// Warn comes after the response has its message, and before Trace.
func (r *Response) Warn(warnings []string) {
	if len(warnings) > 0 {
		r.Flags, r.Body = r.Flags|warned, append(appendList(nil, warnings...), r.Body...)
	}
}

// Trace gives the response the id of its request's trace.
func (r *Response) Trace(id uuid.UUID) {
	r.Flags, r.Body = r.Flags|Traced, slices.Concat(id[:], r.Body)
}

// NodeEvent returns the body of a TopologyChange or a StatusChange.
func NodeEvent(event, change string, address netip.AddrPort) []byte {
	return appendInt(appendHost(appendStrings(nil, event, change), address.Addr()), int(address.Port()))
}

// SchemaEvent returns the body of a SchemaChange.
func SchemaEvent(change statement.Change) []byte {
	return appendChange(appendString(nil, SchemaChange), change)
}
