package serve

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/link"
)

// sharedNetwork is direct calls between the instances of one process, and TCP to and from any other. So
// a service that is started by hand can join a `henge up` in either mode.
type sharedNetwork struct {
	direct *link.InProcess
	tcp    link.TCP
	// here has each address of the layout, and whether it is still that of an instance in this process.
	here map[string]*atomic.Bool
}

func newSharedNetwork(l layout, tcp link.TCP) sharedNetwork {
	n := sharedNetwork{link.NewInProcess(), tcp, map[string]*atomic.Bool{}}
	for _, i := range l.instances() {
		n.here[i.address()] = new(atomic.Bool)
		n.here[i.address()].Store(true)
	}
	return n
}

func (n sharedNetwork) Listen(endpoint link.Endpoint, handler link.Handler) (link.Listener, error) {
	remote, err := n.tcp.Listen(endpoint, handler)
	if err != nil {
		return nil, err
	}
	direct, err := n.direct.Listen(endpoint, handler)
	if err != nil {
		remote.Drain(context.Background())
		return nil, err
	}
	n.here[endpoint.Address].Store(true)
	return sharedListener{remote, direct, n.here[endpoint.Address]}, nil
}

func (n sharedNetwork) Dial(endpoint link.Endpoint) link.Link {
	here := n.here[endpoint.Address]
	if here == nil {
		return n.tcp.Dial(endpoint)
	}
	return &sharedLink{endpoint: endpoint, tcp: n.tcp, here: here, direct: n.direct.Dial(endpoint)}
}

type sharedListener struct {
	link.Listener
	direct link.Listener
	here   *atomic.Bool
}

func (l sharedListener) Drain(ctx context.Context) {
	var remote sync.WaitGroup
	remote.Go(func() { l.Listener.Drain(ctx) })
	l.direct.Drain(ctx)
	remote.Wait()
	l.here.Store(false)
}

// sharedLink dials only once its address is free for another process to take.
type sharedLink struct {
	endpoint link.Endpoint
	tcp      link.TCP
	here     *atomic.Bool
	direct   link.Link
	dialling sync.Once
	// remote is nil if the link was closed first.
	remote link.Link
}

func (l *sharedLink) current() link.Link {
	if l.here.Load() {
		return l.direct
	}
	if l.dialling.Do(func() { l.remote = l.tcp.Dial(l.endpoint) }); l.remote == nil {
		return l.direct
	}
	return l.remote
}

func (l *sharedLink) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	l.current().Start(ctx, request, done)
}

func (l *sharedLink) Up() bool { return l.current().Up() }

func (l *sharedLink) Close() {
	if l.dialling.Do(func() {}); l.remote != nil {
		l.remote.Close()
	}
}
