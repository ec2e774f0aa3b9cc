package grpcdoor

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/batching"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/observation"
)

const (
	// maxUnsent bounds a pipeline's calls whose replies have not gone. The budget refuses calls
	// before this; it stops the reading when a caller does not even take the refusals.
	maxUnsent      = 16384
	replyBatchSize = 256 << 10
)

// pipeline is one Pipeline stream.
type pipeline struct {
	door   *Door
	stream hengev1.DataService_PipelineServer
	outbox *batching.Queue[answered]
	unsent *semaphore.Weighted

	// mu keeps calls from beginning once closed is set and running is being waited for.
	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// answered is a reply, and the memory set aside for it until it has gone, if there is any.
type answered struct {
	reply  *hengev1.Reply
	ticket *admission.Ticket
}

// Pipeline implements DataService.
func (d *Door) Pipeline(stream hengev1.DataService_PipelineServer) (err error) {
	p := &pipeline{door: d, stream: stream, outbox: batching.NewQueue[answered](), unsent: semaphore.NewWeighted(maxUnsent)}
	var sender sync.WaitGroup
	sender.Go(p.send)
	// Only returning from here interrupts a receive, so that has its own goroutine.
	received := make(chan error, 1)
	go func() { received <- p.receive() }()
	select {
	case err = <-received:
	case <-d.draining.Done():
		err = errDraining
	}

	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.running.Wait()
	p.outbox.Close()
	sender.Wait()
	return err
}

func (p *pipeline) receive() error {
	for {
		arrived, err := p.door.next(p.stream.Context())
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = p.beginAll(arrived)
		}
		if err != nil {
			return err
		}
	}
}

func (p *pipeline) beginAll(arrived arrival) error {
	defer arrived.release()
	if p.door.budget.Refuses() {
		return p.refuseAll(arrived.undecoded)
	}
	cost, err := arrived.measure((*hengev1.PipelineRequest)(nil))
	if err != nil {
		return err
	}
	count := 0
	for range arrived.calls() {
		count++
	}
	for encoded := range arrived.calls() {
		// In a large message, a call would otherwise be charged for, or keep alive, others' bytes.
		large, share := len(arrived.undecoded) > streamWindow, cost/count
		if large {
			share, _ = encoded.measure((*hengev1.Call)(nil)) // The whole has passed.
		}
		if err := p.begin(encoded, share, large && count > 1); err != nil {
			return err
		}
	}
	return nil
}

// refuseAll does as little as it can for each call, since under overload most are refused.
func (p *pipeline) refuseAll(request undecoded) error {
	if err := request.checkOutlines(); err != nil {
		return err
	}
	refused := map[string]int{}
	for encoded := range request.calls() {
		if err := p.awaitUnsent(); err != nil {
			return err
		}
		id, method := encoded.outline()
		refused[method]++
		p.refuse(id)
	}
	for method, count := range refused {
		p.door.operations[method].Shed(p.stream.Context(), admission.ErrOverloaded, count)
	}
	return nil
}

func (p *pipeline) refuse(id uint64) {
	p.outbox.Push(answered{reply: &hengev1.Reply{Id: id, Response: overloaded}}, overloadedBytes)
}

// awaitUnsent takes a place for one more reply. Its message may be holding room meanwhile.
func (p *pipeline) awaitUnsent() error {
	if p.unsent.TryAcquire(1) {
		return nil
	}
	ctx := p.stream.Context()
	return callOf(ctx).within(holdPatience, func() error {
		if err := p.unsent.Acquire(ctx, 1); err != nil {
			return fault.From(err)
		}
		return nil
	})
}

func (p *pipeline) begin(encoded undecoded, cost int, detach bool) error {
	if err := p.awaitUnsent(); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return errDraining
	}
	id, method := encoded.outline()
	operation := p.door.operations[method]
	ticket, refusal := p.door.budget.Admit(cost)
	if refusal != nil {
		operation.Shed(p.stream.Context(), admission.ErrOverloaded, 1)
		p.refuse(id)
		return nil
	}
	if detach {
		encoded = slices.Clone(encoded)
	}
	c := &hengev1.Call{}
	if err := encoded.decode(c); err != nil {
		ticket.Release()
		return err
	}
	p.running.Add(1)
	p.door.workers.Go(func() {
		defer p.running.Done()
		p.answer(c, operation, ticket)
	})
	return nil
}

// Every refusal shares these.
var (
	overloaded      = &hengev1.Reply_Error{Error: admission.ErrOverloaded.Proto()}
	overloadedBytes = overloaded.SizeVT()
)

// answer carries out a call, and queues its reply.
func (p *pipeline) answer(c *hengev1.Call, operation *operation, ticket admission.Ticket) {
	timeout := limits.RequestTime
	if c.TimeoutMillis > 0 {
		timeout = min(timeout, time.Duration(c.TimeoutMillis)*time.Millisecond)
	}
	own := &call{ticket: ticket}
	ctx, cancel := context.WithTimeout(observation.WithTraceparent(context.WithValue(p.stream.Context(), callKey{}, own), c.Traceparent, c.Tracestate), timeout)
	defer cancel()

	reply := &hengev1.Reply{Id: c.Id}
	err := operation.observe(ctx, func(ctx context.Context) (err error) {
		defer observation.Survive(p.door.env.Log, fault.OutcomeUnknown, &err)
		return p.door.dispatch(ctx, c, reply)
	})
	if err != nil {
		reply.Response = &hengev1.Reply_Error{Error: fault.From(err).Proto()}
	}
	own.ticket.Answered()
	p.outbox.Push(answered{reply, &own.ticket}, reply.SizeVT())
}

func (d *Door) dispatch(ctx context.Context, c *hengev1.Call, reply *hengev1.Reply) error {
	switch request := c.Request.(type) {
	case *hengev1.Call_Put:
		response, err := d.Put(ctx, request.Put)
		reply.Response = &hengev1.Reply_Put{Put: response}
		return err
	case *hengev1.Call_Get:
		response, err := d.Get(ctx, request.Get)
		reply.Response = &hengev1.Reply_Get{Get: response}
		return err
	case *hengev1.Call_Update:
		response, err := d.Update(ctx, request.Update)
		reply.Response = &hengev1.Reply_Update{Update: response}
		return err
	case *hengev1.Call_Delete:
		response, err := d.Delete(ctx, request.Delete)
		reply.Response = &hengev1.Reply_Delete{Delete: response}
		return err
	case *hengev1.Call_Query:
		response, err := d.Query(ctx, request.Query)
		reply.Response = &hengev1.Reply_Query{Query: response}
		return err
	case *hengev1.Call_TransactWrite:
		response, err := d.TransactWrite(ctx, request.TransactWrite)
		reply.Response = &hengev1.Reply_TransactWrite{TransactWrite: response}
		return err
	case *hengev1.Call_TransactGet:
		response, err := d.TransactGet(ctx, request.TransactGet)
		reply.Response = &hengev1.Reply_TransactGet{TransactGet: response}
		return err
	default:
		return fault.New(fault.InvalidRequest, "a call needs a request, such as put or get")
	}
}

// send goes on taking replies after the stream has broken, to release their tickets.
func (p *pipeline) send() {
	for {
		batch, _ := p.outbox.Take(replyBatchSize)
		if len(batch) == 0 {
			return
		}
		response := &hengev1.PipelineResponse{Replies: make([]*hengev1.Reply, len(batch))}
		for i, a := range batch {
			response.Replies[i] = a.reply
		}
		_ = p.stream.Send(response) // The receive fails too, and says why.
		for _, a := range batch {
			if a.ticket != nil {
				a.ticket.Release()
			}
		}
		p.unsent.Release(int64(len(batch)))
	}
}
