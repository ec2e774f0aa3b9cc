package faults

import (
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

// exchange is one request and its reply.
type exchange struct {
	cluster.Message
	weather *weather
	// allowed is how long the request had when it was sent.
	allowed  time.Duration
	late     bool
	answered sync.Once
}

func (e *exchange) answer(response *clusterv1.Response, err error) {
	e.answered.Do(func() { e.Done(response, err) })
}

func (e *exchange) disturbed() {
	e.late = true
	if deadline, ok := e.Deadline(); ok && !e.OneWay {
		time.AfterFunc(min(time.Until(deadline), silentTicks*e.weather.tick), func() { e.answer(nil, cluster.ErrLost) })
	}
}

func (e *exchange) deliver(f fate) {
	reply := func(response *clusterv1.Response, err error) {
		if f.repeat > 0 && !refusal(response, err) {
			e.repeat(f.repeat)
		}
		back := packet{from: e.To, to: e.From, request: e.Request, reply: true}
		e.weather.carry(back, e.disturbed, func(fate) { e.answer(response, err) })
	}
	if !e.late {
		e.Deliver(reply)
		return
	}
	e.DeliverLate(e.allowed, reply)
	if e.OneWay && f.repeat > 0 {
		e.repeat(f.repeat)
	}
}

func (e *exchange) repeat(after time.Duration) {
	time.AfterFunc(after, func() { e.DeliverLate(e.allowed, func(*clusterv1.Response, error) {}) })
}

// refusal reports whether an answer says that nothing was changed. A repeat could make that false.
func refusal(response *clusterv1.Response, err error) bool {
	if err != nil {
		return !fault.Is(err, fault.OutcomeUnknown)
	}
	outcome := response.GetOutcome()
	return outcome.GetAbandoned() || slices.ContainsFunc(outcome.GetResults(), func(r *clusterv1.Result) bool { return r.Error != nil })
}
