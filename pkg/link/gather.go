package link

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
)

// Answer is the response from the link at position From.
type Answer struct {
	From     int
	Response *clusterv1.Response
}

// Hedge learns how long one kind of read usually takes, as TCP does for round trips, so that it
// can tell when one is slow. The zero Hedge is ready for use.
type Hedge struct {
	mean, deviation atomic.Int64
}

const minPatience, maxPatience = 10 * time.Millisecond, 500 * time.Millisecond

func (h *Hedge) patience() time.Duration {
	return min(max(time.Duration(2*h.mean.Load()+4*h.deviation.Load()), minPatience), maxPatience)
}

func (h *Hedge) observe(latency time.Duration) {
	miss := int64(latency) - h.mean.Load()
	h.mean.Add(miss / 32)
	h.deviation.Add((max(miss, -miss) - h.deviation.Load()) / 32)
}

// Gather sends a request that is safe to repeat to the first `need` links, and to the next one
// whenever one fails or they are slow. It returns `need` answers, or fewer with the reason.
func (h *Hedge) Gather(ctx context.Context, links []Link, need int, request *clusterv1.Request) ([]Answer, error) {
	type result struct {
		Answer
		err error
	}
	results := make(chan result, len(links))
	asked, failed := 0, 0
	askNext := func() {
		if from := asked; from < len(links) {
			asked++
			links[from].Start(ctx, request, func(response *clusterv1.Response, err error) {
				results <- result{Answer{from, response}, err}
			})
		}
	}

	began := time.Now()
	for range need {
		askNext()
	}
	slow := time.NewTimer(h.patience())
	defer slow.Stop()

	answers := make([]Answer, 0, need)
	reason := error(errDown)
	for len(answers) < need {
		if len(answers)+failed == asked {
			return answers, reason
		}
		select {
		case r := <-results:
			if r.err == nil {
				answers = append(answers, r.Answer)
				break
			}
			// What a service said is worth more than another's silence.
			if fault.Is(reason, fault.Unavailable, fault.OutcomeUnknown) {
				reason = r.err
			}
			failed++
			askNext()
		case <-slow.C:
			askNext()
		case <-ctx.Done():
			return answers, errOverdue
		}
	}
	h.observe(time.Since(began))
	return answers, nil
}
