package ring_test

import (
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/services/storage"
	"github.com/hengedb/henge/test/cluster"
)

const purgeDelay = 50 * time.Millisecond

// startPurging returns a ring of one range that keeps tombstones only briefly. Its gateway's clock is
// ahead, or a write that was slow by that brief time would be refused as older than a purge.
func startPurging(t *testing.T, options cluster.Options) *ring {
	options.Ranges, options.Tick, options.Log = 1, quickTick, io.Discard
	options.Storage = func(config *storage.Config) { config.PurgeDelay = purgeDelay }
	r := start(t, options)
	r.SetClock(cluster.GatewayName(0), time.Minute)
	return r
}

// age moves every clock past the timestamps of what has been written.
func (r *ring) age() { r.Advance(2 * time.Minute) }

// awaitPurged waits until no node stores anything of "t".
func (r *ring) awaitPurged() {
	r.t.Helper()
	r.age()
	r.eventually(func() bool { return len(r.stored(0, "t")) == 0 && converged(r.t, r.Cluster, "t") })
}

func (r *ring) requireNothingStored() {
	r.t.Helper()
	for node := range r.Nodes {
		require.Empty(r.t, r.stored(node, "t"))
	}
}

func (r *ring) deleteScope(scope hengev1.Scope, p int, bounds *hengev1.KeyRange) {
	_, err := r.Delete(r.t.Context(), &hengev1.DeleteRequest{Table: "t", Key: columns{"p": number(p)}, Scope: scope, Range: bounds})
	require.NoError(r.t, err)
}

func TestEveryKindOfTombstoneIsPurgedWithWhatItHides(t *testing.T) {
	r := startPurging(t, cluster.Options{HintBytes: hintsOff})
	row := func(p, c int) columns { return columns{"p": number(p), "c": number(c)} }
	// The partition is too large for one step to empty it.
	r.writeEach(0, 5000, func(c int) *hengev1.Write { return putOf(row(1, c)) })
	r.writeEach(0, 10, func(c int) *hengev1.Write { return putOf(row(2, c)) })
	r.put(all, row(3, 0))
	_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: row(4, 0), Options: &hengev1.WriteOptions{TtlSeconds: new(uint32(60))}})
	require.NoError(t, err)
	r.without(func() {
		r.deleteScope(hengev1.Scope_SCOPE_PARTITION, 1, nil)
		r.deleteScope(hengev1.Scope_SCOPE_RANGE, 2, &hengev1.KeyRange{Upper: &hengev1.Bound{Value: number(100)}})
		r.delete(quorum, row(3, 0))
		_, err := r.Update(t.Context(), &hengev1.UpdateRequest{Table: "t", Key: row(5, 0), Changes: []*hengev1.Change{client.Remove("v")}})
		require.NoError(t, err)
	}, 1)
	r.AddRepairer(eagerly)
	r.awaitPurged()
	require.Empty(t, r.scan(&hengev1.ScanRequest{Table: "t", Consistency: all}))
}

func TestLiveRowsAndFreshTombstonesAreNotPurged(t *testing.T) {
	r := startPurging(t, cluster.Options{})
	r.put(all, key(1))
	r.age()
	_, err := r.Delete(t.Context(), &hengev1.DeleteRequest{Table: "t", Key: key(2), Options: &hengev1.WriteOptions{Timestamp: new(r.Now().Add(time.Hour).UnixMicro())}})
	require.NoError(t, err)
	r.AddRepairer(eagerly)
	r.awaitMore(repairPasses, 10)
	require.Zero(t, r.Count("repair", "henge.repair.fences"))
	require.Len(t, r.stored(0, "t"), 2)

	r.Advance(2 * time.Hour)
	r.eventually(func() bool { return len(r.stored(0, "t")) == 1 })
	require.Equal(t, "c=1 p=1", r.get(all, key(1)))
}

// clean reports whether entries hold nothing dead but the tombstones that come with a live row or collection.
func clean(entries []*clusterv1.Entry, now time.Time) bool {
	return !slices.ContainsFunc(entries, func(entry *clusterv1.Entry) bool {
		stored, err := record.Decode(entry.Record)
		return err != nil || stored.DeadSince(keys.Split(entry.Key) == len(entry.Key), now.UnixMicro()) != 0
	})
}

// stretch is some writes, and what the table holds after them.
type stretch struct {
	writes     []*hengev1.Write
	absent     []int
	hourPasses bool
	shown      []string
	rows       int
}

func drawStretches(table *hengev1.Table) *rapid.Generator[[]stretch] {
	return rapid.Custom(func(t *rapid.T) []stretch {
		run, stretches := &randomRun{t: t, table: table, model: model{cells: map[place]cell{}}}, make([]stretch, 3)
		for i := range stretches {
			s := &stretches[i]
			for range 40 {
				s.writes, s.absent = append(s.writes, run.drawWrite()), append(s.absent, rapid.IntRange(0, 2).Draw(t, "absent"))
			}
			if s.hourPasses = rapid.Bool().Draw(t, "an hour passes"); s.hourPasses {
				run.model.hour++
			}
			s.shown = run.model.scan(partitions)
			alive := map[rowKey]bool{}
			for at := range run.model.cells {
				if at.column != "s" {
					alive[at.rowKey] = true
				}
			}
			s.rows = len(alive)
		}
		return stretches
	})
}

// Each write misses a replica, and only the repair service brings them together. No replica may then
// differ from a map, nor store a row that the map has let go of.
func TestPurgesChangeNothingThatAReadSees(t *testing.T) {
	r := startPurging(t, cluster.Options{HintBytes: hintsOff})
	r.AddRepairer(eagerly)
	for seed := range 8 {
		table := modelTable(fmt.Sprint("m", seed))
		r.create(table)
		for _, s := range drawStretches(table).Example(seed) {
			for i, write := range s.writes {
				r.without(func() { r.insist(write) }, s.absent[i])
			}
			if s.hourPasses {
				r.advance(time.Hour)
			}
			r.eventually(func() bool { return clean(r.stored(0, table.Name), r.Now()) && converged(t, r.Cluster, table.Name) })
			rows := slices.DeleteFunc(r.stored(0, table.Name), func(entry *clusterv1.Entry) bool { return keys.Split(entry.Key) == len(entry.Key) })
			require.Len(t, rows, s.rows, "seed %d", seed)
			require.Equal(t, s.shown, r.scan(&hengev1.ScanRequest{Table: table.Name, Consistency: all}), "seed %d", seed)
		}
	}
}

// insist repeats a write while a fence keeps it from a quorum of the nodes that can be reached.
func (r *ring) insist(write *hengev1.Write) {
	try := func() bool {
		response, err := r.BatchWrite(r.t.Context(), &hengev1.BatchWriteRequest{Writes: []*hengev1.Write{write}})
		return err == nil && len(response.Failures) == 0
	}
	if !try() {
		r.eventually(try)
	}
}

func TestALossOfPowerInTheMiddleOfAPurgeBringsNoRowBack(t *testing.T) {
	r := startPurging(t, cluster.Options{})
	r.writeEach(0, 5000, func(c int) *hengev1.Write { return putOf(key(c)) })
	r.deleteScope(hengev1.Scope_SCOPE_PARTITION, 1, nil)
	r.age()
	held := make(chan cluster.Message, 1)
	r.Network.Intercept(func(m cluster.Message) {
		if len(m.Request.GetUpkeep().GetPurge().GetFrom()) > 0 && len(held) == 0 {
			held <- m
		} else {
			m.Deliver(m.Done)
		}
	})
	r.AddRepairer(eagerly)
	next := <-held
	r.KillRepairer(0)
	r.Network.Heal()
	node := slices.IndexFunc(r.Nodes, func(node *cluster.Node) bool { return node.Name == next.To })
	cluster.LosePower(r.Nodes[node])
	require.NoError(t, r.Nodes[node].Start())

	answer := make(chan error, 1)
	next.DeliverLate(cluster.Patience, func(_ *clusterv1.Response, err error) { answer <- err })
	require.NoError(t, <-answer)
	require.Empty(t, r.stored(node, "t"))
}

func TestAPurgeWaitsForANodeHoweverLongItIsAway(t *testing.T) {
	r := startPurging(t, cluster.Options{HintBytes: hintsOff})
	r.put(all, key(1))
	r.Nodes[2].Stop()
	r.delete(quorum, key(1))
	r.Advance(100 * 365 * 24 * time.Hour)

	var glances atomic.Int64
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetUpkeep().GetGlance() != nil {
			glances.Add(1)
		}
		m.Deliver(m.Done)
	})
	r.AddRepairer(eagerly)
	r.eventually(func() bool { return glances.Load() > 30 })
	require.Len(t, r.stored(0, "t"), 1, "the tombstone stays")

	require.NoError(t, r.Nodes[2].Start())
	r.awaitPurged()
	r.only(2, func() { require.Empty(t, r.get(one, key(1))) })
}

func TestAPurgeWaitsForTheOnlyCopyOfAWrite(t *testing.T) {
	r := startPurging(t, cluster.Options{Nodes: 4})
	replicas := r.status().Ranges[0].Range.Nodes
	bystander := r.Nodes[slices.IndexFunc(r.Nodes, func(node *cluster.Node) bool { return !slices.Contains(replicas, node.Name) })]
	for _, replica := range replicas {
		r.Network.Cut("router-1", replica)
		r.Network.Cut(bystander.Name, replica)
	}
	r.put(hengev1.Consistency_CONSISTENCY_ANY, key(1))
	for _, replica := range replicas {
		r.Network.Mend("router-1", replica)
	}
	r.delete(all, key(1))
	r.age()
	r.AddRepairer(eagerly)
	r.awaitMore("henge.repair.failures", 5)
	require.Zero(t, r.Count("repair", "henge.repair.fences"))

	r.Network.Heal()
	r.eventually(func() bool { return r.hints() == 0 && r.Count("repair", "henge.repair.rows_purged") > 0 })
	r.awaitIdle(1)
	r.requireNothingStored()
}

func TestAHintFromBeforeAPurgeIsRefused(t *testing.T) {
	r := startPurging(t, cluster.Options{})
	r.only(0, func() { r.put(one, key(1)) })
	r.Network.Intercept(func(m cluster.Message) {
		if apply := m.Request.GetApply(); apply != nil && apply.Warrant.Epoch == 0 {
			m.Done(nil, cluster.ErrRefused)
		} else {
			m.Deliver(m.Done)
		}
	})
	r.delete(all, key(1))
	r.AddRepairer(eagerly)
	r.awaitPurged()
	require.GreaterOrEqual(t, r.hints(), uint64(1))

	r.KillRepairer(0)
	r.Network.Heal()
	r.eventually(func() bool { return r.hints() == 0 })
	r.requireNothingStored()
}

// holdRequest keeps back a request, whose sender hears that it was lost.
func (r *ring) holdRequest(wanted func(*clusterv1.Request) bool) <-chan cluster.Message {
	var taken atomic.Bool
	held := make(chan cluster.Message, 1)
	r.Network.Intercept(func(m cluster.Message) {
		if wanted(m.Request) && !taken.Swap(true) {
			held <- m
			m.Done(nil, cluster.ErrLost)
		} else {
			m.Deliver(m.Done)
		}
	})
	return held
}

// requireRefusedAfterPurge deletes and purges key(1), and then lets an old write of it arrive.
func (r *ring) requireRefusedAfterPurge(late cluster.Message, reason fault.Reason) {
	r.delete(all, key(1))
	r.AddRepairer(eagerly)
	r.awaitPurged()
	r.KillRepairer(0)

	answer := make(chan error, 1)
	late.DeliverLate(cluster.Patience, func(_ *clusterv1.Response, err error) { answer <- err })
	err := <-answer
	require.True(r.t, fault.Is(err, reason), "the answer is %v", err)
	r.requireNothingStored()
}

func isApply(request *clusterv1.Request) bool { return request.GetApply() != nil }

func TestAWriteThatARouterHeldUpPastAPurgeIsRefused(t *testing.T) {
	r := startPurging(t, cluster.Options{})
	held := r.holdRequest(func(request *clusterv1.Request) bool { return request.GetWrite().GetTarget().GetEpoch() != 0 })
	require.Error(t, r.tryPut(one, key(1)))
	r.requireRefusedAfterPurge(<-held, fault.ClockSkew)
}

func TestAWriteThatACoordinatorHeldUpPastAPurgeIsRefused(t *testing.T) {
	r := startPurging(t, cluster.Options{HintBytes: hintsOff})
	held := r.holdRequest(isApply)
	r.put(quorum, key(1))
	r.requireRefusedAfterPurge(<-held, fault.StaleCatalog)
}

func TestAReadRepairThatIsHeldUpPastAPurgeIsRefused(t *testing.T) {
	r := startPurging(t, cluster.Options{HintBytes: hintsOff})
	r.only(0, func() { r.put(one, key(1)) })
	held := r.holdRequest(isApply)
	// The read may fail, with its repair.
	_, _ = r.Get(t.Context(), &hengev1.GetRequest{Table: "t", Key: key(1), Consistency: all})
	r.requireRefusedAfterPurge(<-held, fault.StaleCatalog)
}

// Mends and moves take rows in the same way.
func TestATransferThatIsHeldUpPastAPurgeIsRefused(t *testing.T) {
	r, release, answer := startPurging(t, cluster.Options{HintBytes: hintsOff}), make(chan func(), 1), make(chan error, 1)
	r.only(0, func() { r.put(one, key(1)) })
	var mending, pulling atomic.Bool
	r.Network.Intercept(func(m cluster.Message) {
		switch step := m.Request.GetUpkeep(); {
		case step.GetMend() != nil && !mending.Swap(true):
			// The repair service gives up on this one, but its replica does not.
			r.Network.Cut(m.From, m.To)
			m.DeliverLate(cluster.Patience, func(_ *clusterv1.Response, err error) { answer <- err })
			m.Done(nil, cluster.ErrLost)
		case step.GetPullRows() != nil && !pulling.Swap(true):
			m.Deliver(func(response *clusterv1.Response, err error) {
				release <- func() {
					require.Len(t, response.GetUpkept().GetRows(), 1)
					m.Done(response, err)
				}
			})
		default:
			m.Deliver(m.Done)
		}
	})
	r.AddRepairer(eagerly)
	deliver := <-release
	r.Network.Heal()
	r.delete(all, key(1))
	r.awaitPurged()
	r.KillRepairer(0)

	deliver()
	err := <-answer
	require.True(t, fault.Is(err, fault.StaleCatalog), "the answer is %v", err)
	r.requireNothingStored()
}
