package client

import (
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// clock stamps writes. Its methods return shallow copies, and leave the caller's request alone.
type clock struct {
	last atomic.Int64
}

// next is strictly increasing, so that of two writes made in turn the second wins.
func (c *clock) next() int64 {
	for {
		last := c.last.Load()
		next := max(last+1, time.Now().UnixMicro())
		if c.last.CompareAndSwap(last, next) {
			return next
		}
	}
}

func (c *clock) stamp(options *hengev1.WriteOptions) *hengev1.WriteOptions {
	if options == nil {
		return &hengev1.WriteOptions{DefaultTimestamp: c.next()}
	}
	if options.Timestamp != nil || options.GetDefaultTimestamp() != 0 {
		return options
	}
	return &hengev1.WriteOptions{DefaultTimestamp: c.next(), TtlSeconds: options.TtlSeconds}
}

func (c *clock) stampPut(r *hengev1.PutRequest) *hengev1.PutRequest {
	return &hengev1.PutRequest{
		Keyspace: r.GetKeyspace(), Table: r.GetTable(), Row: r.GetRow(),
		Consistency: r.GetConsistency(), Options: c.stamp(r.GetOptions()),
	}
}

func (c *clock) stampUpdate(r *hengev1.UpdateRequest) *hengev1.UpdateRequest {
	return &hengev1.UpdateRequest{
		Keyspace: r.GetKeyspace(), Table: r.GetTable(), Key: r.GetKey(), Changes: r.GetChanges(),
		Consistency: r.GetConsistency(), Options: c.stamp(r.GetOptions()),
	}
}

func (c *clock) stampDelete(r *hengev1.DeleteRequest) *hengev1.DeleteRequest {
	return &hengev1.DeleteRequest{
		Keyspace: r.GetKeyspace(), Table: r.GetTable(), Key: r.GetKey(), Scope: r.GetScope(), Range: r.GetRange(),
		Consistency: r.GetConsistency(), Options: c.stamp(r.GetOptions()),
	}
}

func (c *clock) stampWrite(write *hengev1.Write) *hengev1.Write {
	switch kind := write.GetKind().(type) {
	case *hengev1.Write_Put:
		return &hengev1.Write{Kind: &hengev1.Write_Put{Put: c.stampPut(kind.Put)}}
	case *hengev1.Write_Update:
		return &hengev1.Write{Kind: &hengev1.Write_Update{Update: c.stampUpdate(kind.Update)}}
	case *hengev1.Write_Delete:
		return &hengev1.Write{Kind: &hengev1.Write_Delete{Delete: c.stampDelete(kind.Delete)}}
	default:
		return write
	}
}
