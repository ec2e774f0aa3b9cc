// Package lifecycle stops the parts of a service in the reverse of the order in which they started.
package lifecycle

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// Stack holds what a service has started. The zero Stack is empty. It is not safe for concurrent use.
type Stack struct {
	stops []func(context.Context) error
}

// OnStop adds a part that may take until its context ends to finish its work.
func (s *Stack) OnStop(stop func(context.Context)) {
	s.stops = append(s.stops, func(ctx context.Context) error {
		stop(ctx)
		return nil
	})
}

// OnClose adds a part whose closing can fail.
func (s *Stack) OnClose(closePart func() error) {
	s.stops = append(s.stops, func(context.Context) error { return closePart() })
}

// Go runs loops, each of which returns soon after its context ends.
func (s *Stack) Go(loops ...func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	s.OnStop(func(context.Context) {
		cancel()
		running.Wait()
	})
}

// Stop stops every part, last first, and empties the stack.
func (s *Stack) Stop(ctx context.Context) (err error) {
	for _, stop := range slices.Backward(s.stops) {
		err = errors.Join(err, stop(ctx))
	}
	s.stops = nil
	return err
}

// Wait runs wait, and returns when it does or when ctx ends.
func Wait(ctx context.Context, wait func()) {
	waited := make(chan struct{})
	go func() {
		wait()
		close(waited)
	}()
	select {
	case <-waited:
	case <-ctx.Done():
	}
}

// Sleep waits that long, and reports false if ctx ended first.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
