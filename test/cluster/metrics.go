package cluster

import (
	"context"
	"strings"

	"github.com/stretchr/testify/assert"
	api "go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
)

func (c *Cluster) meter(service string) api.Meter {
	reader := metric.NewManualReader()
	c.readers.Store(service, reader)
	return metric.NewMeterProvider(metric.WithReader(reader)).Meter("henge")
}

// Count sums a counter, since their last start, over the services whose names begin with a prefix.
func (c *Cluster) Count(prefix, counter string) (total int64) {
	for service, reader := range c.readers.Range {
		if !strings.HasPrefix(service.(string), prefix) {
			continue
		}
		var collected metricdata.ResourceMetrics
		assert.NoError(c.t, reader.(*metric.ManualReader).Collect(context.Background(), &collected))
		for _, scope := range collected.ScopeMetrics {
			for _, m := range scope.Metrics {
				if sum, ok := m.Data.(metricdata.Sum[int64]); ok && m.Name == counter {
					for _, point := range sum.DataPoints {
						total += point.Value
					}
				}
			}
		}
	}
	return total
}
