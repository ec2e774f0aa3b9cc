package wire

import (
	"math"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// Level is a consistency level, by the protocol's number.
type Level int

var levels = [...]hengev1.Consistency{
	hengev1.Consistency_CONSISTENCY_ANY, hengev1.Consistency_CONSISTENCY_ONE, hengev1.Consistency_CONSISTENCY_TWO,
	hengev1.Consistency_CONSISTENCY_THREE, hengev1.Consistency_CONSISTENCY_QUORUM, hengev1.Consistency_CONSISTENCY_ALL,
	hengev1.Consistency_CONSISTENCY_LOCAL_QUORUM, hengev1.Consistency_CONSISTENCY_EACH_QUORUM,
	hengev1.Consistency_CONSISTENCY_SERIAL, hengev1.Consistency_CONSISTENCY_SERIAL, hengev1.Consistency_CONSISTENCY_LOCAL_ONE,
}

// Consistency has SERIAL for LOCAL_SERIAL too, since a range has one leader for all datacenters.
func (l Level) Consistency() hengev1.Consistency { return levels[l] }

// Statement is given by its ID, unless that is nil.
type Statement struct {
	Text   string
	ID     []byte
	Values []statement.Value
}

// Request is any message from a client. Its bytes are parts of the frame's body.
type Request struct {
	Traceparent string
	// Options are those of STARTUP, and Events those of REGISTER.
	Options map[string]string
	Events  []string
	// Token is that of AUTH_RESPONSE.
	Token []byte

	// Statement is that of QUERY, PREPARE or EXECUTE.
	Statement
	Names      []string
	MetadataID []byte
	BatchKind  syntax.BatchKind
	Batch      []Statement

	Keyspace     string
	Level        Level
	SkipMetadata bool
	PageSize     int
	PagingState  []byte
	// Timestamp counts if Stamped is set.
	Timestamp int64
	Stamped   bool
}

// The flags of a request's parameters. The last two are from version 5.
const (
	withValues = 1 << iota
	skipMetadata
	withPageSize
	withPagingState
	withSerialLevel
	withTimestamp
	withNames
	withKeyspace
	withNow

	prepareWithKeyspace = 1
)

// Decode takes an expanded body. As the protocol asks, it ignores what follows the message.
func (r *Request) Decode(h Header, body []byte) error {
	d := &decoder{body: body}
	if h.Flags&customPayload != 0 {
		for range d.count(6) {
			if key, content := d.shortBytes(), d.bytes(); string(key) == "traceparent" {
				r.Traceparent = string(content)
			}
		}
	}
	switch h.Opcode {
	case Startup:
		r.Options = map[string]string{}
		for range d.count(4) {
			key := d.string()
			r.Options[key] = d.string()
		}
	case AuthResponse:
		r.Token = d.bytes()
	case Register:
		for range d.count(2) {
			r.Events = append(r.Events, d.string())
		}
	case Prepare:
		if r.Text = d.longString(); h.Version == V5 && d.int()&prepareWithKeyspace != 0 {
			r.Keyspace = d.string()
		}
	case Query:
		r.Text = d.longString()
		r.parameters(d, h)
	case Execute:
		if r.ID = d.shortBytes(); h.Version == V5 {
			r.MetadataID = d.shortBytes()
		}
		r.parameters(d, h)
	case Batch:
		r.batch(d)
		r.parameters(d, h)
	}
	return d.err
}

func (r *Request) batch(d *decoder) {
	if r.BatchKind = syntax.BatchKind(d.byte()); r.BatchKind > syntax.Counter {
		d.fail("Invalid BATCH message type %d", r.BatchKind)
	}
	r.Batch = make([]Statement, d.count(5))
	for i := range r.Batch {
		switch kind := d.byte(); kind {
		case 0:
			r.Batch[i].Text = d.longString()
		case 1:
			r.Batch[i].ID = d.shortBytes()
		default:
			d.fail("Invalid query kind in BATCH messages. Must be 0 or 1 but got %d", kind)
		}
		r.Batch[i].Values, _ = d.bound(false)
	}
}

func (r *Request) parameters(d *decoder, h Header) {
	r.Level = d.level()
	var flags int
	if h.Version == V5 {
		flags = d.int()
	} else {
		flags = d.byte() &^ withKeyspace
	}
	if h.Opcode == Batch && flags&withNames != 0 {
		d.fail("The values of a BATCH message cannot have names")
	}
	if r.SkipMetadata = flags&skipMetadata != 0; flags&withValues != 0 {
		r.Values, r.Names = d.bound(flags&withNames != 0)
	}
	if flags&withPageSize != 0 {
		r.PageSize = max(d.int(), 0)
	}
	if flags&withPagingState != 0 {
		r.PagingState = d.bytes()
	}
	if flags&withSerialLevel != 0 {
		d.level()
	}
	if r.Stamped = flags&withTimestamp != 0; r.Stamped {
		if r.Timestamp = int64(d.number(8)); r.Timestamp == math.MinInt64 {
			d.fail("Out of bound timestamp")
		}
	}
	if flags&withKeyspace != 0 {
		r.Keyspace = d.string()
	}
	if flags&withNow != 0 && d.err == nil {
		d.err = refusal.Invalid("now_in_seconds is not supported, since expiry goes by the cluster's own clocks; leave it out")
	}
}

func (d *decoder) level() Level {
	code := d.short()
	if code >= len(levels) {
		d.fail("Unknown code %d for a consistency level", code)
		return 0
	}
	return Level(code)
}

func (d *decoder) bound(named bool) (values []statement.Value, names []string) {
	const null, unset = -1, -2
	count := d.count(4)
	if d.values += count; d.values > limits.RequestValues {
		d.fail("A request has at most %d values", limits.RequestValues)
		return nil, nil
	}
	values = make([]statement.Value, count)
	for i := range values {
		if named {
			names = append(names, d.string())
		}
		if length := d.int(); length == unset {
			values[i].Unset = true
		} else if length != null {
			values[i].Data = d.take(length)
		}
	}
	return values, names
}
