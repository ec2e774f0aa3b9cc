package client

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/batching"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

const (
	messageBytes = 256 << 10
	// queueBytes bounds the calls that wait to be sent. Each counts as its size and callOverhead.
	queueBytes   = 4 * limits.RequestBytes
	callOverhead = 256
)

// pipeline carries the calls of many goroutines on one stream.
type pipeline struct {
	address string
	stream  grpc.ClientStream
	queue   *batching.Queue[queuedCall]
	room    *semaphore.Weighted
	lastID  atomic.Uint64
	// heard is set whenever replies arrive.
	heard   atomic.Bool
	running sync.WaitGroup

	// ended is closed after the last reply has been delivered, and cause set.
	ended chan struct{}
	cause error

	mu      sync.Mutex
	waiting map[uint64]*waiter
}

// queuedCall is encoded by its caller, who may give up and reuse the request before it is sent.
type queuedCall struct {
	id      uint64
	encoded []byte
}

type waiter struct {
	reply chan *hengev1.Reply
	// sent is guarded by pipeline.mu. A call that is withdrawn while it is false is never sent.
	sent bool
}

func openPipeline(life context.Context, conn *grpc.ClientConn, address string) (*pipeline, error) {
	stream, err := hengev1.NewDataServiceClient(conn).Pipeline(life)
	if err != nil {
		return nil, err
	}
	p := &pipeline{
		address: address,
		stream:  stream,
		queue:   batching.NewQueue[queuedCall](),
		room:    semaphore.NewWeighted(queueBytes),
		ended:   make(chan struct{}),
		waiting: map[uint64]*waiter{},
	}
	p.running.Go(p.send)
	p.running.Go(p.receive)
	return p, nil
}

// do fills in the call's id, timeout and trace context, sends it, and waits for the reply.
func (p *pipeline) do(ctx context.Context, call *hengev1.Call, effect effect) (*hengev1.Reply, *fault.Error) {
	id := p.lastID.Add(1)
	headers := traceHeaders(ctx)
	call.Id, call.TimeoutMillis, call.Traceparent, call.Tracestate = id, timeoutMillis(ctx), headers["traceparent"], headers["tracestate"]
	encoded, failure := encodeCall(call)
	if failure != nil {
		return nil, failure
	}
	cost := len(encoded) + callOverhead
	if p.room.Acquire(ctx, int64(cost)) != nil {
		return nil, unanswered(ctx, p.address, harmless)
	}

	w := &waiter{reply: make(chan *hengev1.Reply, 1)}
	p.mu.Lock()
	p.waiting[id] = w
	p.mu.Unlock()
	if !p.queue.Push(queuedCall{id, encoded}, cost) {
		p.room.Release(int64(cost))
	}

	select {
	case reply := <-w.reply:
		return opened(reply)
	case <-p.ended:
	case <-ctx.Done():
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.waiting, id)
	switch {
	case len(w.reply) > 0:
		return opened(<-w.reply)
	case !w.sent || p.drained():
		return nil, unanswered(ctx, p.address, harmless)
	default:
		return nil, unanswered(ctx, p.address, effect)
	}
}

func opened(reply *hengev1.Reply) (*hengev1.Reply, *fault.Error) {
	if failure := reply.GetError(); failure != nil {
		return nil, fault.FromProto(failure)
	}
	return reply, nil
}

// drained reports whether the gateway itself ended the stream, having answered every call it began.
func (p *pipeline) drained() bool {
	select {
	case <-p.ended:
		failure, explained := fault.FromStatus(p.cause)
		return explained && fault.Is(failure, fault.Unavailable, fault.Overloaded, fault.Unauthenticated)
	default:
		return false
	}
}

func (p *pipeline) send() {
	for {
		calls, cost := p.queue.Take(messageBytes)
		if len(calls) == 0 {
			return
		}
		message := make(mem.BufferSlice, 0, len(calls))
		p.mu.Lock()
		for _, call := range calls {
			if w, wanted := p.waiting[call.id]; wanted {
				w.sent = true
				message = append(message, mem.SliceBuffer(call.encoded))
			}
		}
		p.mu.Unlock()
		if len(message) > 0 {
			// A failure ends the stream, and receive learns why.
			_ = p.stream.SendMsg(message)
		}
		p.room.Release(int64(cost))
	}
}

func (p *pipeline) receive() {
	defer p.queue.Close()
	defer close(p.ended)
	for {
		var response hengev1.PipelineResponse
		if p.cause = p.stream.RecvMsg(&response); p.cause != nil {
			return
		}
		p.heard.Store(true)
		p.mu.Lock()
		for _, reply := range response.GetReplies() {
			if w, wanted := p.waiting[reply.GetId()]; wanted {
				delete(p.waiting, reply.GetId())
				w.reply <- reply
			}
		}
		p.mu.Unlock()
	}
}
