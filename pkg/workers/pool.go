// Package workers reuses goroutines. A new one starts with a small stack and copies it each time it
// grows, which for a request's deep calls costs a quarter of the CPU.
package workers

import "sync"

const maxIdle = 512

// Pool runs each task at once, like the go statement. The zero Pool is ready for use.
type Pool struct {
	mu sync.Mutex
	// idle is a stack, so that the workers with warm caches are used first.
	idle   []chan func()
	closed bool
}

// Go runs task on a goroutine of its own.
func (p *Pool) Go(task func()) {
	p.mu.Lock()
	if len(p.idle) == 0 {
		p.mu.Unlock()
		go p.work(task)
		return
	}
	worker := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	p.mu.Unlock()
	worker <- task
}

func (p *Pool) work(task func()) {
	for next := make(chan func(), 1); task != nil; task = <-next {
		task()
		if !p.park(next) {
			return
		}
	}
}

func (p *Pool) park(next chan func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || len(p.idle) == maxIdle {
		return false
	}
	p.idle = append(p.idle, next)
	return true
}

// Close ends the idle workers. The pool still runs tasks, but keeps no goroutine afterwards.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, worker := range p.idle {
		close(worker)
	}
	p.idle, p.closed = nil, true
}
