// Package balancer spreads requests over the instances of a service, and goes around those that fail.
package balancer

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
)

// Balancer is safe for concurrent use, except that only one goroutine calls Update.
type Balancer struct {
	links      *link.Pool
	datacenter string
	errNone    error
	// endpoints has those of this datacenter first.
	endpoints atomic.Pointer[[]catalog.Instance]
	known     chan struct{}
	turn      atomic.Uint32
}

// New returns a balancer that knows of no instance. It will prefer those of a datacenter.
func New(service catalog.Service, network link.Network, datacenter string) *Balancer {
	b := &Balancer{links: link.NewPool(network), datacenter: datacenter, known: make(chan struct{})}
	b.errNone = fault.New(fault.Unavailable, "no %s service can be reached; retry, and check that `henge %[1]s` is running", service.Name())
	b.endpoints.Store(new([]catalog.Instance))
	return b
}

// Update takes the instances that etcd lists. One that has lost etcd drops off that list but
// still serves, so one is forgotten only once it is also down and another is listed.
func (b *Balancer) Update(listed []catalog.Instance) {
	old := *b.endpoints.Load()
	if len(old) > 0 {
		// Table ids in the gateway's cache would mean other tables in another cluster.
		listed = slices.DeleteFunc(listed, func(e catalog.Instance) bool { return e.Cluster != old[0].Cluster })
	}
	if len(listed) == 0 {
		return
	}
	for _, endpoint := range old {
		if !slices.Contains(listed, endpoint) && b.links.Get(endpoint.Endpoint, link.Quick).Up() {
			listed = append(listed, endpoint)
		}
	}
	listed = append(slices.DeleteFunc(slices.Clone(listed), b.far), slices.DeleteFunc(listed, func(e catalog.Instance) bool { return !b.far(e) })...)
	b.endpoints.Store(&listed)
	b.links.Retain(func(e link.Endpoint) bool {
		return slices.ContainsFunc(listed, func(i catalog.Instance) bool { return i.Endpoint == e })
	})
	if len(old) == 0 {
		close(b.known)
	}
}

func (b *Balancer) far(i catalog.Instance) bool { return i.Datacenter != b.datacenter }

// AwaitFirst returns once some instance is known.
func (b *Balancer) AwaitFirst(ctx context.Context) error {
	select {
	case <-b.known:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Up reports whether any instance is.
func (b *Balancer) Up() bool {
	return slices.ContainsFunc(*b.endpoints.Load(), func(e catalog.Instance) bool { return b.links.Get(e.Endpoint, link.Quick).Up() })
}

// Close drops the links.
func (b *Balancer) Close() { b.links.Close() }

// Effect says what may be done when a request's answer is lost.
type Effect int

// The effects.
const (
	// Reads changes nothing.
	Reads Effect = iota
	// Idempotent changes the same whether it is carried out once or twice.
	Idempotent
	// Once must not be sent again.
	Once
)

// Call sends a request to an instance, and to another if that one goes down and the effect allows it.
func (b *Balancer) Call(ctx context.Context, lane link.Lane, effect Effect, request *clusterv1.Request) (*clusterv1.Response, error) {
	endpoints, first := *b.endpoints.Load(), int(b.turn.Add(1))
	near := slices.IndexFunc(endpoints, b.far)
	if near <= 0 {
		near = len(endpoints)
	}
	var unknown error
	var response *clusterv1.Response
	err := b.errNone
	for i, endpoint := range endpoints {
		if i < near {
			endpoint = endpoints[(first+i)%near]
		}
		to := b.links.Get(endpoint.Endpoint, lane)
		if !to.Up() {
			continue
		}
		response, err = link.Call(ctx, to, request)
		lost := fault.Is(err, fault.OutcomeUnknown)
		if lost {
			unknown = err
		}
		if again := fault.Is(err, fault.Unavailable) || lost && effect != Once && !to.Up(); !again || ctx.Err() != nil {
			break
		}
	}

	switch {
	case err == nil || unknown == nil:
		return response, err
	case effect != Reads:
		// An attempt may have taken effect, whatever became of the later ones.
		return nil, unknown
	case ctx.Err() != nil:
		return nil, fault.From(ctx.Err())
	case fault.Is(err, fault.OutcomeUnknown):
		return nil, b.errNone
	default:
		return nil, err
	}
}
