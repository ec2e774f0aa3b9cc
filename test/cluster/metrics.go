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
	for _, data := range c.collect(prefix, counter) {
		if sum, ok := data.(metricdata.Sum[int64]); ok {
			for _, point := range sum.DataPoints {
				total += point.Value
			}
		}
	}
	return total
}

// Gauge sums the readings that those services have of a gauge without labels.
func (c *Cluster) Gauge(prefix, gauge string) (total int64) {
	for _, data := range c.collect(prefix, gauge) {
		for _, point := range data.(metricdata.Gauge[int64]).DataPoints {
			total += point.Value
		}
	}
	return total
}

// Highest returns the greatest reading that those services have of a gauge with labels.
func (c *Cluster) Highest(prefix, gauge string) (highest float64) {
	for _, data := range c.collect(prefix, gauge) {
		for _, point := range data.(metricdata.Gauge[float64]).DataPoints {
			highest = max(highest, point.Value)
		}
	}
	return highest
}

// Metrics returns all that the services have whose names begin with a prefix.
func (c *Cluster) Metrics(prefix string) (all []metricdata.Metrics) {
	for service, m := range c.meters.Range {
		if !strings.HasPrefix(service.(string), prefix) {
			continue
		}
		var collected metricdata.ResourceMetrics
		assert.NoError(c.t, m.(meter).reader.Collect(context.Background(), &collected))
		for _, scope := range collected.ScopeMetrics {
			all = append(all, scope.Metrics...)
		}
	}
	return all
}

func (c *Cluster) collect(prefix, name string) (all []metricdata.Aggregation) {
	for _, found := range c.Metrics(prefix) {
		if found.Name == name {
			all = append(all, found.Data)
		}
	}
	return all
}
