package client

import (
	"context"
	"iter"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// Tail yields the messages of a table's stream, for as long as ctx lasts. If its gateway fails, it goes on
// from the last cursor on another, with no gap or repeat. An error is the last thing that it yields.
func (c *Client) Tail(ctx context.Context, request *hengev1.TailRequest) iter.Seq2[*hengev1.TailResponse, error] {
	return func(yield func(*hengev1.TailResponse, error) bool) {
		if failure := checkWhole(request); failure != nil {
			yield(nil, failure)
			return
		}
		rest, tries := &hengev1.TailRequest{}, c.begin(harmless)
		proto.Merge(rest, request)
		for {
			live := false
			failure := tries.next(ctx, func(ctx context.Context, s *session) *fault.Error {
				return s.tail(ctx, rest, func(message *hengev1.TailResponse) bool {
					rest.From = &hengev1.TailRequest_Cursor{Cursor: message.GetCursor()}
					// The first message is no progress: a gateway sends it even if it can read no range.
					live = live || message.GetCaughtUp() || len(message.GetChanges()) > 0
					defer tries.excuse(time.Now())
					return yield(message, nil)
				})
			})
			if failure == nil {
				return
			}
			// However long a healthy stream was quiet, its retries count from when it broke.
			if live {
				tries.progressed()
			}
			if !tries.worthRepeating(failure) || !tries.pause(ctx, failure.RetryAfter()) {
				yield(nil, failure)
				return
			}
		}
	}
}

// tail hands over messages until consume has had enough.
func (s *session) tail(ctx context.Context, request *hengev1.TailRequest, consume func(*hengev1.TailResponse) bool) *fault.Error {
	ctx, cancel := context.WithCancel(withTraceMetadata(ctx))
	defer cancel()
	stream, err := hengev1.NewStreamServiceClient(s.conn).Tail(ctx, request)
	for err == nil {
		var message *hengev1.TailResponse
		if message, err = stream.Recv(); err == nil && !consume(message) {
			return nil
		}
	}
	return s.explain(ctx, err, harmless)
}
