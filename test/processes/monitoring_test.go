//go:build linux

package processes

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/monitoring"
	"github.com/hengedb/henge/test/program"
)

var (
	selector = regexp.MustCompile(`\b((?:henge|go|process)_\w+)(?:\{([^}]*)\})?`)
	matcher  = regexp.MustCompile(`(\w+)(=~?)"([^"]*)"`)
	// These find the labels that a query groups by, and those that its text quotes.
	grouping = regexp.MustCompile(`\b(?:by|on) \(([^)]*)\)`)
	quoting  = regexp.MustCompile(`(?:\$labels\.|\{\{)(\w+)`)
)

// lacking returns what a query names and a page of metrics does not have.
func lacking(query monitoring.Query, page string) (absent []string) {
	var labels []string
	for _, found := range slices.Concat(grouping.FindAllStringSubmatch(query.Expression, -1), quoting.FindAllStringSubmatch(query.Template, -1)) {
		labels = append(labels, strings.Split(found[1], ", ")...)
	}
	for _, selected := range selector.FindAllStringSubmatch(query.Expression, -1) {
		name := selected[1]
		need := func(label, value string) {
			// Prometheus adds these two.
			if label != "job" && label != "instance" && !regexp.MustCompile(`(?m)^`+name+`\{(.*,)?`+label+`="(`+value+`)"`).MatchString(page) {
				absent = append(absent, fmt.Sprintf("%s: %s{%s=%q}", query.Title, name, label, value))
			}
		}
		if !strings.Contains(page, "\n"+name+"{") && !strings.Contains(page, "\n"+name+" ") {
			absent = append(absent, query.Title+": "+name)
		}
		for _, label := range labels {
			need(label, ".*")
		}
		for _, m := range matcher.FindAllStringSubmatch(selected[2], -1) {
			// Every reason is exported from the start, but an operation only once it is used.
			if need(m[1], m[3]); m[1] == "reason" {
				for reason := range strings.SplitSeq(m[3], "|") {
					need(m[1], reason)
				}
			}
		}
	}
	return absent
}

func TestServicesExportAllThatTheAlertsAndTheDashboardName(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.run(0, "init --hosts "+s.host)
	s.up("")
	scrape := func() string {
		_, page := s.https(s.showing("", ""), http.MethodGet, ":7401/metrics", s.read("henge-secrets/metrics.token"))
		return page
	}
	alerts := monitoring.Alerts(t, program.Root(t))

	// An increase needs a series from before the first event.
	var idle string
	program.Eventually(t, "the gateway has started", func() bool {
		idle = scrape()
		return strings.Contains(idle, "henge_gateway_admitted_bytes")
	})
	for _, alert := range alerts {
		if strings.Contains(alert.Expression, "increase(") {
			require.Empty(t, lacking(alert, idle))
		}
	}
	require.Len(t, lacking(monitoring.Query{Expression: `sum by (none) (henge_gateway_errors_total{reason=~"TIMEOUT|NONE"})`}, idle), 2)

	s.run(0, "table create items id:text --key id --open")
	s.run(0, "index create items by_color --key color:text")
	s.run(0, "capacity set items --provisioned --reads 1000 --writes 1000")
	queries := slices.Concat(alerts, monitoring.Panels(t, program.Root(t)))
	for deadline := time.Now().Add(program.Patience); ; {
		s.run(0, "put items id=a color=red")
		s.run(0, "get items id=a")
		var absent []string
		page := scrape()
		for _, query := range queries {
			absent = append(absent, lacking(query, page)...)
		}
		if len(absent) == 0 || time.Now().After(deadline) {
			require.Empty(t, absent)
			return
		}
	}
}
