//go:build linux

package processes

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/names"
	"github.com/hengedb/henge/test/program"
)

const gatewaysName = "gateways.henge.test.:7400"

var defaultBudgets = flag.Bool("scaling.defaults", false, "give the scaling test's client its default budgets, which need a machine that never stalls")

// It is not parallel, since its load would hold up the other tests.
func TestEachServiceIsScaledAndRestartedUnderLoad(t *testing.T) {
	f := newFleet(t)
	for _, service := range []string{"router", "router", "storage", "storage", "storage", "repair", "metering", "gateway", "gateway"} {
		f.add(service)
	}
	options := []client.Option{client.WithResolver(f.dns.Resolver(), 500*time.Millisecond)}
	if program.Racing() {
		// Whole processes then stall for longer than the default budgets.
		options = append(options, client.WithRetryBudget(program.Patience), client.WithOutageBudget(program.Patience))
	} else if !*defaultBudgets {
		// Other packages' tests share the machine, and can hold a process up for the whole of the default.
		options = append(options, client.WithOutageBudget(5*time.Second))
	}
	db, err := client.Dial([]string{gatewaysName}, options...)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	admin := api{t: t, ctx: t.Context(), cluster: db.Cluster()}
	admin.awaitNodes(3)
	_, err = db.Schema().CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "main"})
	require.NoError(t, err)
	admin.awaitStatus("every node leads", everyNodeLeads)
	l := startLoad(t, db)
	l.goesOn()

	// shareWork waits for a while in which each instance does at least half of an even share.
	shareWork := func(service, counter string) {
		l.await("the "+service+" instances share the work", func() bool {
			done, total := make([]float64, len(f.running[service])), 0.0
			for n, i := range f.running[service] {
				done[n] = -f.metric(i, counter)
			}
			l.goesOn()
			for n, i := range f.running[service] {
				done[n] += f.metric(i, counter)
				total += done[n]
			}
			return total > 0 && slices.Min(done) >= total/float64(2*len(done))
		})
	}
	eachHas := func(service, metric string) {
		l.await("each "+service+" instance has "+metric, func() bool {
			return !slices.ContainsFunc(f.running[service], func(i *instance) bool { return f.metric(i, metric) == 0 })
		})
	}
	for _, service := range []struct {
		name string
		// shared returns once every instance has its share.
		shared func()
	}{
		{"gateway", func() { shareWork("gateway", "henge_gateway_request_duration_seconds_count") }},
		{"router", func() { shareWork("router", "henge_router_(reads|writes|transactions)_total") }},
		{"storage", func() {
			l.await("the replicas are shared out", func() bool {
				status, err := db.Status(t.Context())
				require.NoError(t, err)
				return len(status.GetNodes()) == len(f.running["storage"]) && evenAndSettled(status)
			})
			eachHas("storage", "henge_storage_leaders")
			shareWork("storage", "henge_storage_committed_writes_total")
		}},
		{"repair", func() {
			eachHas("repair", "henge_repair_rows_compared_total")
			l.await("each range has one repair service", func() bool {
				status, err := db.Status(t.Context())
				require.NoError(t, err)
				owned := 0
				for _, i := range f.running["repair"] {
					owned += int(f.metric(i, "henge_repair_ranges"))
				}
				return owned == len(status.GetRanges())
			})
		}},
		{"metering", func() {
			eachHas("metering", "henge_metering_pool_consumed")
			eachHas("metering", "henge_metering_reports_counted_total")
		}},
	} {
		step := func(what string, change func()) {
			t.Log(time.Now().Format(time.StampMilli), service.name, what)
			change()
			service.shared()
			l.goesOn()
		}
		step("scales up", func() { f.add(service.name) })
		step("scales down", func() {
			if service.name == "storage" {
				decommission := program.Start(t, nil, "node", "decommission", f.running["storage"][0].name, "--addr", f.running["gateway"][0].host)
				l.await("the node has left", func() bool { return decommission.Said("has left the cluster") })
				require.Zero(t, decommission.Wait())
			}
			f.removeOldest(service.name)
		})
		step("restarts", func() { f.restartInTurn(service.name) })
	}
	l.stop()
}

// evenAndSettled reports whether nothing moves, and each node has most of an even share. Ranges may have split.
func evenAndSettled(status *hengev1.StatusResponse) bool {
	even := float64(3*len(status.GetRanges())) / float64(len(status.GetNodes()))
	return !slices.ContainsFunc(status.GetNodes(), func(node *hengev1.NodeStatus) bool {
		return !node.GetUp() || float64(node.GetReplicas()) < 0.75*even
	}) && !slices.ContainsFunc(status.GetRanges(), func(r *hengev1.RangeStatus) bool {
		return r.GetUnsettled() || r.GetRange().GetJoining()+r.GetRange().GetLeaving() != ""
	})
}

func TestTheClientFollowsAName(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.run(0, "init --hosts gateways.henge.test")
	s.up("")
	dns := names.Start(t)
	admin, err := s.secrets.Admin()
	require.NoError(t, err)
	status := func(address string) func() error {
		// Only a call that finds no gateway has the name looked up again in time.
		db, err := client.Dial([]string{address}, client.WithResolver(dns.Resolver(), time.Hour),
			client.WithTLS(s.showing("", "")), client.WithToken(admin.Token))
		require.NoError(t, err)
		t.Cleanup(func() { db.Close() })
		return func() error {
			_, err := db.Status(t.Context())
			return err
		}
	}
	ask := status("gateways.henge.test:7400")
	require.ErrorContains(t, ask(), "no such host")
	dns.Set(program.ClaimHost(t), s.host)
	program.Eventually(t, "the address that answers is found", func() bool { return ask() == nil })
	dns.Set()
	require.NoError(t, ask())

	dns.Set(s.host)
	require.ErrorContains(t, status("other.henge.test:7400")(), "not trusted")
}
