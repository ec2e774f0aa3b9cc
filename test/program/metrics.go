package program

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"
)

// Metrics is a process's series, as Prometheus would store them.
type Metrics model.Vector

// ParseMetrics reads a page of them.
func ParseMetrics(page string) (Metrics, error) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(page))
	if err != nil {
		return nil, err
	}
	samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
	return Metrics(samples), err
}

// Where keeps the series with a label that matches a pattern.
func (m Metrics) Where(label model.LabelName, pattern string) Metrics {
	whole := regexp.MustCompile("^(?:" + pattern + ")$")
	return slices.DeleteFunc(slices.Clone(m), func(s *model.Sample) bool { return !whole.MatchString(string(s.Metric[label])) })
}

// Named keeps the series whose names match a pattern.
func (m Metrics) Named(pattern string) Metrics { return m.Where(model.MetricNameLabel, pattern) }

// Sum adds up the series whose names match a pattern.
func (m Metrics) Sum(pattern string) (total float64) {
	for _, s := range m.Named(pattern) {
		total += float64(s.Value)
	}
	return total
}

// Scrape returns the metrics at an address.
func Scrape(t testing.TB, address string) Metrics {
	t.Helper()
	status, page := Get(address, "/metrics")
	require.Equal(t, http.StatusOK, status, page)
	metrics, err := ParseMetrics(page)
	require.NoError(t, err)
	return metrics
}
