//go:build programs && linux

// Package prometheus_test gives the alert rules and the dashboard's queries to a real Prometheus, which scrapes a real cluster.
package prometheus_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/monitoring"
	"github.com/hengedb/henge/test/program"
)

func TestMain(m *testing.M) { program.Main(m) }

const configuration = `
global: {scrape_interval: 1s, evaluation_interval: 250ms}
rule_files: [%q]
scrape_configs:
  - job_name: henge
    static_configs: [{targets: [%q]}]
`

type server struct {
	t       *testing.T
	address string
}

func (s server) get(path string, data any) {
	s.t.Helper()
	status, body := program.Get(s.address, "/api/v1/"+path)
	require.Equal(s.t, http.StatusOK, status, "%s: %s", path, body)
	require.NoError(s.t, json.Unmarshal([]byte(body), &struct{ Data any }{data}))
}

// series counts those that a query gives.
func (s server) series(expression string) int {
	s.t.Helper()
	var data struct{ Result []any }
	s.get("query?query="+url.QueryEscape(expression), &data)
	return len(data.Result)
}

// states returns that of each rule which has been evaluated.
func (s server) states() map[string]string {
	var data struct {
		Groups []struct {
			Rules []struct{ Name, State, Health, LastError string }
		}
	}
	s.get("rules", &data)
	states := map[string]string{}
	for _, group := range data.Groups {
		for _, rule := range group.Rules {
			if require.Empty(s.t, rule.LastError, rule.Name); rule.Health == "ok" {
				states[rule.Name] = rule.State
			}
		}
	}
	return states
}

func TestPrometheusRunsTheAlertsAndTheDashboard(t *testing.T) {
	host, dir, root := program.ClaimHost(t), t.TempDir(), program.Root(t)
	text := fmt.Sprintf(configuration, filepath.Join(root, monitoring.RulesFile), host+":7401")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(text), 0o600))
	s := server{t, host + ":9090"}
	prometheus := program.StartOther(t, "prometheus", dir, nil, "--web.listen-address", s.address)

	service := func(args ...string) *program.Process { return program.Start(t, nil, append(args, "--host", host)...) }
	service("up", "--hints-mb", "0").AwaitReady(host + ":7401")
	henge := func(line string) {
		require.Zero(t, program.Start(t, []string{"HENGE_ADDR=" + host}, strings.Fields(line)...).Wait(), line)
	}
	henge("table create items id:text --key id --open")
	henge("index create items by_color --key color:text")
	henge("capacity set items --provisioned --reads 1000 --writes 1000")
	prometheus.AwaitPage(s.address, "/-/ready")

	for _, panel := range monitoring.Panels(t, root) {
		// That one hides the reasons that have had no failure.
		expression := strings.TrimSuffix(panel.Expression, " > 0")
		program.Eventually(t, panel.Title+" has data", func() bool {
			if s.series(panel.Expression)+s.series(expression) > 0 {
				return true
			}
			henge("put items id=a color=red")
			henge("get items id=a")
			return false
		})
	}
	alerts := monitoring.Alerts(t, root)
	program.Eventually(t, "every rule is evaluated, and sees that the services run", func() bool {
		states := s.states()
		return len(states) == len(alerts) && states["HengeNoGateway"] == "inactive" && states["HengeNoPlanner"] == "inactive" && states["HengeStorageNodeDown"] == "inactive"
	})
	require.Zero(t, s.series(`ALERTS{alertstate="firing"}`))

	// A counter's first event must be enough. A fourth node dies, and misses writes for which no hints are kept.
	fourth := service("storage", "--name", "storage-4", "--port", "7530")
	fourth.AwaitReady(host + ":7531")
	henge("keyspace create wide --replication 4")
	henge("table create notes id:text --key id --mode tunable --keyspace wide")
	fourth.Kill()
	program.Eventually(t, "a hint is dropped", func() bool {
		henge("put notes id=a --keyspace wide --consistency one")
		_, metrics := program.Get(host+":7401", "/metrics")
		return regexp.MustCompile(`(?m)^henge_storage_hints_dropped_total\{.*\} [1-9]`).MatchString(metrics)
	})
	program.Eventually(t, "the alerts tell of it", func() bool {
		states := s.states()
		return states["HengeHintsDropped"] == "firing" && states["HengeStorageNodeDown"] != "inactive"
	})
}
