// Package monitoring reads the queries of the alert rules and the dashboard in deploy, for tests.
package monitoring

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// RulesFile is relative to the checkout.
const RulesFile = "deploy/prometheus/alerts.yml"

// Query is an alert's or a panel's.
type Query struct {
	Title, Expression string
	// Template is the text that quotes its labels.
	Template string
}

func read(t *testing.T, root, path string, unmarshal func([]byte, any) error, into any) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	require.NoError(t, err)
	require.NoError(t, unmarshal(text, into))
}

// Alerts returns those of the checkout at root.
func Alerts(t *testing.T, root string) (queries []Query) {
	t.Helper()
	var file struct {
		Groups []struct {
			Rules []struct {
				Alert, Expr string
				Annotations struct{ Summary, Description string }
			}
		}
	}
	read(t, root, RulesFile, yaml.Unmarshal, &file)
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			queries = append(queries, Query{rule.Alert, rule.Expr, rule.Annotations.Summary + rule.Annotations.Description})
		}
	}
	require.NotEmpty(t, queries)
	return queries
}

// Panels returns the dashboard's, as Grafana would send them.
func Panels(t *testing.T, root string) (queries []Query) {
	t.Helper()
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	read(t, root, "deploy/grafana/henge.json", json.Unmarshal, &dashboard)
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, Query{panel.Title, strings.ReplaceAll(target.Expr, "$__rate_interval", "5m"), target.LegendFormat})
		}
	}
	require.NotEmpty(t, queries)
	return queries
}
