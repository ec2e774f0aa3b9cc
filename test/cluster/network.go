package cluster

import (
	"sync"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
)

// What a link reports of a request that did not arrive, and of one whose reply did not.
var (
	ErrRefused = fault.New(fault.Unavailable, "the test's network did not carry the request")
	ErrLost    = fault.New(fault.OutcomeUnknown, "the test's network lost the reply")
)

// Network lets a test cut and tamper with the links between services, which it knows by name.
type Network struct {
	base link.Network

	mu        sync.RWMutex
	hosts     map[string]*host  // The latest at each address.
	cut       map[[2]string]int // How many cuts are in force.
	intercept Interceptor
}

// Interceptor decides what becomes of a message. It must not block.
type Interceptor func(Message)

func newNetwork(base link.Network) *Network {
	return &Network{base: base, hosts: map[string]*host{}, cut: map[[2]string]int{}}
}

// Cut makes the link from one service to another go down.
func (n *Network) Cut(from, to string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cut[[2]string{from, to}]++
}

// Mend undoes one Cut, so that cuts may overlap.
func (n *Network) Mend(from, to string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cut[[2]string{from, to}]--
}

// Intercept passes every request over a link that is not cut to interceptor.
func (n *Network) Intercept(interceptor Interceptor) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.intercept = interceptor
}

// Heal undoes Cut and Intercept.
func (n *Network) Heal() {
	n.mu.Lock()
	defer n.mu.Unlock()
	clear(n.cut)
	n.intercept = nil
}
