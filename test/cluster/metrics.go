package cluster

import (
	"context"
	"strings"

	"github.com/stretchr/testify/assert"
	api "go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
)

// meter is one service's, through all its restarts.
type meter struct {
	api.Meter
	reader *metric.ManualReader
}

func (c *Cluster) meter(service string) api.Meter {
	reader := metric.NewManualReader()
	m, _ := c.meters.LoadOrStore(service, meter{metric.NewMeterProvider(metric.WithReader(reader)).Meter("henge"), reader})
	return m.(meter).Meter
}

// Count sums a counter over all the runs of the services whose names begin with a prefix.
func (c *Cluster) Count(prefix, counter string) (total int64) {
	for service, m := range c.meters.Range {
		if !strings.HasPrefix(service.(string), prefix) {
			continue
		}
		var collected metricdata.ResourceMetrics
		assert.NoError(c.t, m.(meter).reader.Collect(context.Background(), &collected))
		for _, scope := range collected.ScopeMetrics {
			for _, found := range scope.Metrics {
				if sum, ok := found.Data.(metricdata.Sum[int64]); ok && found.Name == counter {
					for _, point := range sum.DataPoints {
						total += point.Value
					}
				}
			}
		}
	}
	return total
}
