package admission

import "sync"

// Backlog counts in the budget what a library has queued for one connection. It is safe for concurrent use.
type Backlog struct {
	mu     sync.Mutex
	ticket Ticket
	stall  *stall
	// sent is since the stall's time last began.
	sent   int
	closed bool
}

// NewBacklog returns one that calls cutOff if its caller holds it up while others need the room.
func (b *Budget) NewBacklog(cutOff func()) *Backlog {
	return &Backlog{ticket: Ticket{budget: b, answered: true}, stall: b.newStall(cutOff)}
}

// Add counts bytes that are queued, or if they are negative, that no longer are.
func (l *Backlog) Add(bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	wasEmpty := l.ticket.held == 0
	switch l.ticket.Grow(bytes); {
	case l.ticket.held == 0:
		l.stall.end()
	// A caller with little to take shows its progress by taking any message.
	case wasEmpty, bytes < 0 && l.ticket.held < large:
		l.restart()
	}
}

// Sent notes the caller's progress. More is asked of one that holds more, or a trickle of other answers would cover for it.
func (l *Backlog) Sent(bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sent += bytes; l.ticket.held > 0 && l.sent >= max(sendBytes, int(l.ticket.held/32)) {
		l.restart()
	}
}

func (l *Backlog) restart() {
	l.sent = 0
	l.stall.begin()
}

// Close returns all that is counted, since a library need not say what it drops with a connection.
func (l *Backlog) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.ticket.Release()
	l.stall.end()
}
