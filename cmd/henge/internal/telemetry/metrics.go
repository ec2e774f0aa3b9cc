package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/attribute"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/exemplar"
	"go.opentelemetry.io/otel/sdk/resource"
)

// newMeter returns a meter whose series appear in the registry, labelled with their service and
// instance so that several instances can share it.
func newMeter(registry prometheus.Registerer, identity *resource.Resource) (metric.Meter, error) {
	exporter, err := otelprometheus.New(
		otelprometheus.WithRegisterer(registry),
		otelprometheus.WithResourceAsConstantLabels(attribute.NewAllowKeysFilter(serviceName, instanceID)),
		otelprometheus.WithoutTargetInfo(),
		otelprometheus.WithoutScopeInfo(),
	)
	if err != nil {
		return nil, err
	}
	return sdkmetric.NewMeterProvider(
		sdkmetric.WithReader(exporter),
		sdkmetric.WithResource(identity),
		// The text format carries no exemplars, so looking for them would be wasted on every request.
		sdkmetric.WithExemplarFilter(exemplar.AlwaysOffFilter),
	).Meter(scope), nil
}
