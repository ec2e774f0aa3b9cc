package pools

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/capacity"
)

// export reports the pools that are in use here, until withdraw is called.
func (p *Pools) export() (withdraw func()) {
	var failed error
	gauge := func(name, description string) metric.Float64ObservableGauge {
		g, err := p.env.Meter.Float64ObservableGauge("henge.metering.pool."+name, metric.WithDescription(description))
		failed = errors.Join(failed, err)
		return g
	}
	rate := gauge("rate", "Units a second that a limit allows.")
	consumed := gauge("consumed", "Units a second lately consumed under a limit.")
	throttled := gauge("throttled", "Units a second that a limit lately refused.")
	balance := gauge("balance", "Units saved up under a limit, or owed.")

	registration, err := p.env.Meter.RegisterCallback(func(_ context.Context, observer metric.Observer) error {
		now := p.lock()
		defer p.mu.Unlock()
		for _, a := range p.accounts {
			for _, d := range capacity.Directions {
				if !p.watches(now, a, d) {
					continue
				}
				status := a.pools[d].Status(now)
				labels := metric.WithAttributes(attribute.String("of", a.budget.Name), attribute.String("units", d.String()))
				observer.ObserveFloat64(rate, float64(status.Rate), labels)
				observer.ObserveFloat64(consumed, status.Consumed, labels)
				observer.ObserveFloat64(throttled, status.Throttled, labels)
				observer.ObserveFloat64(balance, status.Balance, labels)
			}
		}
		return nil
	}, rate, consumed, throttled, balance)
	if err = errors.Join(failed, err); err != nil {
		panic(err) // Only a malformed name in the source makes registration fail.
	}
	return func() { _ = registration.Unregister() }
}
