package client

import (
	"context"
	"time"

	"google.golang.org/grpc/mem"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/codec"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// wireCodec also sends messages that are encoded already.
type wireCodec struct {
	codec.Codec
}

func (c wireCodec) Marshal(v any) (mem.BufferSlice, error) {
	if encoded, ok := v.(mem.BufferSlice); ok {
		return encoded, nil
	}
	return c.Codec.Marshal(v)
}

// encodeCall returns a PipelineRequest of one call. Joined end to end, several are one
// PipelineRequest of all their calls.
func encodeCall(call *hengev1.Call) ([]byte, *fault.Error) {
	request := hengev1.PipelineRequest{Calls: []*hengev1.Call{call}}
	size := request.SizeVT()
	if failure := checkSize(size); failure != nil {
		return nil, failure
	}
	encoded := make([]byte, size)
	if _, err := request.MarshalToSizedBufferVT(encoded); err != nil {
		return nil, fault.From(err)
	}
	return encoded, nil
}

// timeoutMillis is never 0, which would mean no limit but the gateway's.
func timeoutMillis(ctx context.Context) uint32 {
	timeout := limits.RequestTime
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline))
	}
	return uint32(max(1, timeout.Milliseconds()))
}
