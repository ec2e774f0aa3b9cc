package access

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/fault"
)

const (
	// An event that repeats is logged at once, and then with its count after repeatTime.
	repeatTime = time.Minute
	// Beyond so many different events of one kind in that time, a user's are counted together.
	maxRepeating = 200
)

// event has names alone: no secret, and nothing from a row.
type event struct {
	Origin
	kind, user, detail string
}

// rest stands for all of a user's events of its kind that are not listed.
func (e event) rest() event {
	return event{kind: e.kind, user: e.user, detail: "too many different events to list"}
}

type repeats struct {
	count int
	timer *time.Timer
}

// audit is the log of logins, refusals and changes.
type audit struct {
	log *slog.Logger

	mu sync.Mutex
	// repeating is nil once the log is closed.
	repeating map[event]*repeats
	// different counts those by their rest.
	different map[event]int
}

func newAudit(log *slog.Logger) *audit {
	return &audit{log: log, repeating: map[event]*repeats{}, different: map[event]int{}}
}

func (a *audit) write(e event, more ...slog.Attr) {
	attributes := []slog.Attr{slog.String("event", e.kind), slog.String("user", e.user)}
	if e.Address.IsValid() {
		attributes = append(attributes, slog.String("door", e.Door), slog.String("address", e.Address.String()))
	}
	if a.log != nil {
		a.log.LogAttrs(context.Background(), slog.LevelInfo, "audit", append(append(attributes, slog.String("detail", e.detail)), more...)...)
	}
}

// repeatable logs what any caller can cause at will, so that none can flood the log.
func (a *audit) repeatable(e event) {
	if a.log == nil {
		return
	}
	a.mu.Lock()
	r, closed := a.repeating[e], a.repeating == nil
	if r == nil && a.different[e.rest()] >= maxRepeating {
		e = e.rest()
		r = a.repeating[e]
	}
	if r != nil {
		r.count++
	} else if first := e; !closed {
		a.different[e.rest()]++
		a.repeating[e] = &repeats{timer: time.AfterFunc(repeatTime, func() { a.conclude(first) })}
	}
	a.mu.Unlock()
	if r == nil && !closed {
		a.write(e)
	}
}

func (a *audit) conclude(e event) {
	a.mu.Lock()
	r := a.repeating[e]
	delete(a.repeating, e)
	if a.different[e.rest()]--; a.different[e.rest()] == 0 {
		delete(a.different, e.rest())
	}
	a.mu.Unlock()
	if r != nil && r.count > 0 {
		a.write(e, slog.Int("repeats", r.count))
	}
}

func (a *audit) close() {
	a.mu.Lock()
	repeating := a.repeating
	a.repeating = nil
	a.mu.Unlock()
	for e, r := range repeating {
		if r.timer.Stop(); r.count > 0 {
			a.write(e, slog.Int("repeats", r.count))
		}
	}
}

// Audited makes a change of the schema, the ring or the grants. It is logged first, so none is made unseen.
func (c Caller) Audited(what string, change func() error) error {
	e := event{kind: "change", user: c.session.user, Origin: c.session.origin, detail: what}
	c.directory.audit.write(e)
	err := change()
	if e.kind = "change_failed"; err != nil {
		c.directory.audit.write(e, slog.String("reason", fault.From(err).Name()))
	}
	return err
}
