package client

import (
	"strconv"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
)

// stamper gives each write what makes its retries harmless: a timestamp and a request id. Its
// methods return shallow copies, and leave the caller's request alone.
type stamper struct {
	lastTime atomic.Int64
	// An id is the client's random prefix and a count.
	idPrefix string
	lastID   atomic.Uint64
}

// timestamp is strictly increasing, so that of two writes made in turn the second wins.
func (s *stamper) timestamp() int64 {
	for {
		last := s.lastTime.Load()
		next := max(last+1, time.Now().UnixMicro())
		if s.lastTime.CompareAndSwap(last, next) {
			return next
		}
	}
}

// requestID returns the caller's own id, or a new one if that is empty.
func (s *stamper) requestID(own string) string {
	if own != "" {
		return own
	}
	var buffer [limits.RequestIDBytes]byte
	return string(strconv.AppendUint(append(buffer[:0], s.idPrefix...), s.lastID.Add(1), 36))
}

func (s *stamper) stamp(options *hengev1.WriteOptions) *hengev1.WriteOptions {
	stamped := &hengev1.WriteOptions{DefaultTimestamp: options.GetDefaultTimestamp(), RequestId: s.requestID(options.GetRequestId())}
	if options != nil {
		stamped.Timestamp, stamped.TtlSeconds = options.Timestamp, options.TtlSeconds
	}
	if stamped.Timestamp == nil && stamped.GetDefaultTimestamp() == 0 {
		stamped.DefaultTimestamp = s.timestamp()
	}
	return stamped
}

func (s *stamper) stampPut(r *hengev1.PutRequest) *hengev1.PutRequest {
	return &hengev1.PutRequest{
		Keyspace: r.GetKeyspace(), Table: r.GetTable(), Row: r.GetRow(),
		Consistency: r.GetConsistency(), Options: s.stamp(r.GetOptions()),
		Condition: r.GetCondition(), Returning: r.GetReturning(),
	}
}

func (s *stamper) stampUpdate(r *hengev1.UpdateRequest) *hengev1.UpdateRequest {
	return &hengev1.UpdateRequest{
		Keyspace: r.GetKeyspace(), Table: r.GetTable(), Key: r.GetKey(), Changes: r.GetChanges(),
		Consistency: r.GetConsistency(), Options: s.stamp(r.GetOptions()),
		Condition: r.GetCondition(), Returning: r.GetReturning(),
	}
}

func (s *stamper) stampDelete(r *hengev1.DeleteRequest) *hengev1.DeleteRequest {
	return &hengev1.DeleteRequest{
		Keyspace: r.GetKeyspace(), Table: r.GetTable(), Key: r.GetKey(), Scope: r.GetScope(), Range: r.GetRange(),
		Consistency: r.GetConsistency(), Options: s.stamp(r.GetOptions()),
		Condition: r.GetCondition(), Returning: r.GetReturning(),
	}
}

func (s *stamper) stampWrite(write *hengev1.Write) *hengev1.Write {
	switch kind := write.GetKind().(type) {
	case *hengev1.Write_Put:
		return &hengev1.Write{Kind: &hengev1.Write_Put{Put: s.stampPut(kind.Put)}}
	case *hengev1.Write_Update:
		return &hengev1.Write{Kind: &hengev1.Write_Update{Update: s.stampUpdate(kind.Update)}}
	case *hengev1.Write_Delete:
		return &hengev1.Write{Kind: &hengev1.Write_Delete{Delete: s.stampDelete(kind.Delete)}}
	default:
		return write
	}
}
