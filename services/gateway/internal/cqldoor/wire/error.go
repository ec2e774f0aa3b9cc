package wire

import (
	"cmp"
	"net/netip"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// Attempt is what an error tells of its request.
type Attempt struct {
	Level Level
	Write statement.WriteType
	// Gateway stands for the replica that failed, since drivers know of no storage nodes.
	Gateway netip.Addr
}

// SetError replaces whatever the response had.
func (r *Response) SetError(e *refusal.Error, attempt Attempt) {
	out := appendString(appendInt(nil, int(e.Code)), e.Message)
	write := string(cmp.Or(attempt.Write, statement.SimpleWrite))
	counts := func(first, second int) []byte {
		return appendInt(appendInt(appendShort(out, int(attempt.Level)), first), second)
	}
	// Both timeouts and failures of reads end by saying that no data came.
	switch e.Code {
	case refusal.Unavailable:
		out = counts(e.Required, e.Answered)
	case refusal.ReadTimeout:
		out = append(counts(e.Answered, e.Required), 0)
	case refusal.WriteTimeout:
		if out = appendString(counts(e.Answered, e.Required), write); r.Version == V5 && attempt.Write == statement.ConditionalWrite {
			out = appendShort(out, 0) // Contentions.
		}
	case refusal.CASWriteUnknown:
		out = counts(e.Answered, e.Required)
	case refusal.ReadFailure:
		out = append(r.appendFailure(counts(e.Answered, e.Required), attempt.Gateway), 0)
	case refusal.WriteFailure:
		out = appendString(r.appendFailure(counts(e.Answered, e.Required), attempt.Gateway), write)
	case refusal.FunctionFailure:
		out = appendList(appendStrings(out, e.Keyspace, e.Name), e.Arguments...)
	case refusal.AlreadyExists:
		out = appendStrings(out, e.Keyspace, e.Name)
	case refusal.Unprepared:
		out = appendShortBytes(out, e.ID)
	}
	r.Opcode, r.Body, r.Rows = Error, out, nil
}

// appendFailure counts one, whose reason is unknown.
func (r *Response) appendFailure(out []byte, at netip.Addr) []byte {
	if out = appendInt(out, 1); r.Version == V5 {
		out = appendShort(appendHost(out, at), 0)
	}
	return out
}
