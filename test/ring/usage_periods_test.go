package ring_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

const minuteSeconds, hourSeconds, daySeconds = 60, 3600, 86400

var periodSeconds = map[hengev1.Period]int64{byMinute: minuteSeconds, byHour: hourSeconds, byDay: daySeconds}

// bookkeeper reports usage as a gateway does, for any principal and time, and knows what the ledger should say.
type bookkeeper struct {
	*ring
	envelope cluster.Message
	sequence int64
	entries  []*clusterv1.Charged
}

func startBookkeeper(t *testing.T) *bookkeeper {
	b := &bookkeeper{ring: startOrdered(t, cluster.Options{Meterings: 1, Ranges: 1})}
	b.awaitMetering()
	b.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetHotKeys() != nil {
			b.envelope = m
		}
		m.Deliver(m.Done)
	})
	b.awaitMetering()
	b.Network.Heal()
	return b
}

func (b *bookkeeper) report(entries ...*clusterv1.Charged) {
	b.entries = append(b.entries, entries...)
	for some := range slices.Chunk(entries, 200) {
		b.sequence++
		b.envelope.Request = &clusterv1.Request{Kind: &clusterv1.Request_UsageReport{UsageReport: &clusterv1.UsageReport{Run: []byte("test"), Sequence: b.sequence, Entries: some}}}
		b.eventually(func() bool {
			answered := make(chan error, 1)
			b.envelope.DeliverLate(cluster.Patience, func(_ *clusterv1.Response, err error) { answered <- err })
			return <-answered == nil
		})
	}
}

func chargedTo(table, principal string, at, halves int64) *clusterv1.Charged {
	return &clusterv1.Charged{
		Account: &clusterv1.Account{Keyspace: "main", Table: table, Principal: principal},
		Minute:  at - at%minuteSeconds, ReadHalves: halves, WriteHalves: 2 * halves, Requests: 1, Throttled: halves % 2,
	}
}

// check compares a read with what was reported in the time that it says that it covers.
func (b *bookkeeper) check(request *hengev1.UsageRequest) (whole *hengev1.UsageResponse, pages int) {
	b.t.Helper()
	whole, pages, err := b.ledger(request)
	require.NoError(b.t, err, request)
	if request.Since != 0 {
		require.LessOrEqual(b.t, whole.Since, request.Since)
	}
	require.GreaterOrEqual(b.t, whole.Until, request.Until)

	name := func(table, principal string, start int64) string {
		return fmt.Sprintf("%s %s %012d", table, principal, start)
	}
	want, got := map[string][4]float64{}, map[string][4]float64{}
	for _, e := range b.entries {
		a := e.Account
		if e.Minute < whole.Since || e.Minute >= cmp.Or(whole.Until, math.MaxInt64) || a.Table != cmp.Or(request.Table, a.Table) || a.Principal != cmp.Or(request.Principal, a.Principal) {
			continue
		}
		n := name(a.Table, a.Principal, e.Minute-e.Minute%cmp.Or(periodSeconds[request.Period], math.MaxInt64))
		want[n] = [4]float64{want[n][0] + float64(e.ReadHalves)/2, want[n][1] + float64(e.WriteHalves)/2, want[n][2] + 1, want[n][3] + float64(e.Throttled)}
	}
	last := ""
	for _, e := range whole.Entries {
		n := name(e.Consumed.Table, e.Principal, e.Start)
		require.Greater(b.t, n, last, "in order, and each once")
		got[n], last = [4]float64{e.Consumed.ReadUnits, e.Consumed.WriteUnits, float64(e.Requests), float64(e.Throttled)}, n
	}
	require.Equal(b.t, want, got, request)
	return whole, pages
}

func TestEveryWayOfReadingTheLedgerAgreesWithWhatWasReported(t *testing.T) {
	b, random := startBookkeeper(t), rand.New(rand.NewPCG(1, 2))
	now, principals := b.Now().Unix(), []string{"ada", "bob", "zoë"}
	ago := func(spans ...int64) int64 { return now - random.Int64N(spans[random.IntN(len(spans))]) }
	var entries []*clusterv1.Charged
	for range 800 {
		at := ago(2*hourSeconds, 3*daySeconds, 200*daySeconds)
		entries = append(entries, chargedTo(bothTables[random.IntN(2)], principals[random.IntN(3)], at, 1+random.Int64N(1000)))
	}
	b.report(entries...)

	reach := map[hengev1.Period]int64{inTotal: 220 * daySeconds, byMinute: 47 * hourSeconds, byHour: 89 * daySeconds, byDay: 220 * daySeconds}
	for round := range 80 {
		request := &hengev1.UsageRequest{Period: []hengev1.Period{inTotal, byMinute, inTotal, byHour, inTotal, byDay}[round%6]}
		if round >= 6 {
			first, second := ago(3*hourSeconds, 47*hourSeconds, reach[request.Period]), ago(3*hourSeconds, reach[request.Period])
			request.Since, request.Until = min(first, second), max(first, second)
			request.Table, request.Principal = []string{"", "t", "loose"}[random.IntN(3)], []string{"", "", "zoë"}[random.IntN(3)]
		}
		whole, _ := b.check(request)
		if request.Period == inTotal && request.Since > now-47*hourSeconds {
			require.Less(t, request.Since-whole.Since+whole.Until-request.Until, int64(2*minuteSeconds), "recent bounds are exact to the minute")
		}
	}
}

func TestPagesOfUsageNeverSplitAnAccount(t *testing.T) {
	b := startBookkeeper(t)
	now := b.Now().Unix()
	var entries []*clusterv1.Charged
	for table := range 10 {
		for back := range int64(100) {
			entries = append(entries, chargedTo(fmt.Sprint("table", table), "ada", now-back*minuteSeconds, 1+back))
		}
	}
	b.report(entries...)
	_, pages := b.check(&hengev1.UsageRequest{Period: byMinute})
	require.Greater(t, pages, 2)
	b.check(&hengev1.UsageRequest{Period: byMinute, Principal: "nobody"})

	request := &hengev1.UsageRequest{Period: byMinute}
	first, err := b.metered().Usage(t.Context(), request)
	require.NoError(t, err)
	refuses := func(reason fault.Reason, message string, request *hengev1.UsageRequest) {
		t.Helper()
		_, err := b.metered().Usage(t.Context(), request)
		refused(t, err, reason, message)
	}
	request.PageToken = first.NextPageToken
	for _, spoil := range []func(*hengev1.UsageRequest){
		func(r *hengev1.UsageRequest) { r.PageToken = "?" },
		func(r *hengev1.UsageRequest) { r.PageToken = r.PageToken[:len(r.PageToken)-4] },
		func(r *hengev1.UsageRequest) { r.Period = byHour },
		func(r *hengev1.UsageRequest) { r.Table = "table1" },
	} {
		spoiled := proto.CloneOf(request)
		spoil(spoiled)
		refuses(fault.InvalidPageToken, "not from this read", spoiled)
	}
	refuses(fault.InvalidRequest, "is before since", &hengev1.UsageRequest{Since: now, Until: now - 1})
	refuses(fault.InvalidRequest, "period 9 is unknown", &hengev1.UsageRequest{Period: 9})
	refuses(fault.InvalidRequest, "seconds from 1970", &hengev1.UsageRequest{Since: -1})
	refuses(fault.InvalidRequest, "seconds from 1970", &hengev1.UsageRequest{Until: math.MaxInt64})
	b.advance(2 * time.Hour)
	refuses(fault.InvalidPageToken, "over an hour ago", request)

	// Long names fill a page by their bytes, and these totals are each of two partitions.
	entries = nil
	for table := range 150 {
		for _, at := range []int64{now, now - 40*daySeconds} {
			entries = append(entries, chargedTo(fmt.Sprint("wide", table), strings.Repeat("p", 5000), at, 3))
		}
	}
	b.report(entries...)
	_, pages = b.check(&hengev1.UsageRequest{})
	require.Equal(t, 2, pages)
}

func TestUsageCoarsensAsItAges(t *testing.T) {
	b := startBookkeeper(t)
	then := b.Now().Unix()
	then += 17*minuteSeconds - then%hourSeconds - hourSeconds
	b.report(chargedTo("t", "ada", then, 5), chargedTo("t", "ada", then+minuteSeconds, 7))
	ask := func(period hengev1.Period) *hengev1.UsageRequest {
		return &hengev1.UsageRequest{Table: "t", Since: then, Until: then + minuteSeconds, Period: period}
	}
	for _, age := range []struct {
		by      time.Duration
		width   int64
		gone    hengev1.Period
		periods []string
	}{
		{45 * time.Hour, minuteSeconds, inTotal, []string{"day", "hour", "minute"}},
		{6 * time.Hour, hourSeconds, byMinute, []string{"day", "hour"}},
		{90 * 24 * time.Hour, daySeconds, byHour, []string{"day"}},
	} {
		b.advance(age.by)
		whole, _ := b.check(ask(inTotal))
		require.Len(t, whole.Entries, 1)
		require.Equal(t, age.width, whole.Until-whole.Since)
		if age.gone != inTotal {
			_, _, err := b.ledger(ask(age.gone))
			refused(t, err, fault.InvalidRequest, "is kept for")
			whole, _ = b.check(&hengev1.UsageRequest{Table: "t", Period: age.gone})
			require.Greater(t, whole.Since, then)
		}
		b.eventually(func() bool {
			rows := strings.Join(slices.DeleteFunc(b.scan(&hengev1.ScanRequest{Keyspace: "system_henge", Table: "usage"}), func(row string) bool { return !strings.Contains(row, "principal=ada") }), " ")
			return slices.Equal(age.periods, slices.DeleteFunc([]string{"day", "hour", "minute"}, func(p string) bool { return !strings.Contains(rows, "period="+p) }))
		})
	}
}
