package link

import "sync"

// Lane keeps bulk transfers from queueing ahead of small requests: each has a link of its own.
type Lane int

// The lanes.
const (
	Quick Lane = iota
	Bulk
)

// Pool dials each endpoint once for each lane, when it is first needed.
type Pool struct {
	network Network
	mu      sync.RWMutex
	// links is nil once the pool is closed.
	links map[route]Link
}

type route struct {
	endpoint Endpoint
	lane     Lane
}

// NewPool returns an empty pool.
func NewPool(network Network) *Pool {
	return &Pool{network: network, links: map[route]Link{}}
}

// Get returns the link to an endpoint. After Close, or without an address, that is always down.
func (p *Pool) Get(endpoint Endpoint, lane Lane) Link {
	key := route{endpoint, lane}
	p.mu.RLock()
	l := p.links[key]
	p.mu.RUnlock()
	if l != nil {
		return l
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.links == nil || endpoint.Address == "" {
		return &port{}
	}
	if p.links[key] == nil {
		p.links[key] = p.network.Dial(endpoint)
	}
	return p.links[key]
}

// Retain closes the links to every endpoint that keep rejects.
func (p *Pool) Retain(keep func(Endpoint) bool) {
	var dropped []Link
	p.mu.Lock()
	for key, l := range p.links {
		if !keep(key.endpoint) {
			dropped = append(dropped, l)
			delete(p.links, key)
		}
	}
	p.mu.Unlock()
	for _, l := range dropped {
		l.Close()
	}
}

// Close closes every link. Requests that are still unanswered fail.
func (p *Pool) Close() {
	p.mu.Lock()
	links := p.links
	p.links = nil
	p.mu.Unlock()
	for _, l := range links {
		l.Close()
	}
}
