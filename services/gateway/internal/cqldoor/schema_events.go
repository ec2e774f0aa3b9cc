package cqldoor

import (
	"context"

	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/wire"
)

func (e *events) catalogChanged() {
	select {
	case e.stale <- struct{}{}:
	default:
	}
}

// followSchema also follows the grants: to a listener, what it comes to see has been created, and what it no longer sees dropped.
func (e *events) followSchema(ctx context.Context) {
	for _, granted := e.core.Users.Current(); ; {
		select {
		case <-ctx.Done():
			return
		case <-e.stale:
		case <-granted:
			_, granted = e.core.Users.Current()
		}
		if e.tellSchema(ctx) != nil && lifecycle.Sleep(ctx, schemaPause) {
			e.catalogChanged()
		}
	}
}

func (e *events) tellSchema(ctx context.Context) error {
	e.mu.Lock()
	wanted := e.told != nil
	e.mu.Unlock()
	if !wanted {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	latest, err := e.core.Schema(ctx)
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.told != nil && e.told.Revision <= latest.Revision {
		e.told = latest
		e.tellEach()
	}
	return nil
}

// tellEach brings every listener up to what it may see of told. Those who see the same share the work. It needs the lock.
func (e *events) tellEach() {
	seenBy, bodies := map[string]*core.Schema{}, map[[2]*core.Schema][][]byte{}
	for c, caller := range e.listening(wire.SchemaChange) {
		if seenBy[c.user] == nil {
			seenBy[c.user] = e.told.For(caller)
		}
		before, after := c.told, seenBy[c.user]
		if before == nil || before == after {
			continue
		}
		step := [2]*core.Schema{before, after}
		if _, known := bodies[step]; !known {
			bodies[step] = nil
			for _, change := range schemaChanges(before, after) {
				bodies[step] = append(bodies[step], wire.SchemaEvent(change))
			}
		}
		for _, body := range bodies[step] {
			c.tell(body)
		}
		c.told = after
	}
}
