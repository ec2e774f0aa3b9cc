package backup_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/backup"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

const accounts, relayLength = 32, 8

// openBank has accounts in two keyspaces, which add up to zero.
func openBank(t *testing.T) *site {
	s := start(t, cluster.Options{Ranges: 4})
	_, err := s.db.Schema().CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "abroad", RangeCount: 2})
	require.NoError(t, err)
	for _, table := range []string{"main.accounts", "abroad.accounts", "main.relay"} {
		s.cql("CREATE TABLE " + table + " (id bigint PRIMARY KEY, n bigint) WITH mode = 'ordered'")
	}
	return s
}

func add(table string, id int, amount int64) *hengev1.UpdateRequest {
	update := &hengev1.UpdateRequest{Table: table, Key: client.Columns{"id": client.Bigint(int64(id))}, Changes: []*hengev1.Change{client.Add("n", client.Bigint(amount))}}
	if table == "accounts" && id%3 == 0 {
		update.Keyspace = "abroad"
	}
	return update
}

// transfer takes from one account, and gives to the next two.
func (s *site) transfer(ctx context.Context, from int, id string) error {
	return s.db.TransactWrite(ctx, &hengev1.TransactWriteRequest{RequestId: id, Items: []*hengev1.TransactItem{
		client.UpdateItem(add("accounts", from, -3)), client.UpdateItem(add("accounts", (from+1)%accounts, 1)), client.UpdateItem(add("accounts", (from+2)%accounts, 2)),
	}})
}

func (s *site) values(keyspace, table string) map[int64]int64 {
	values := map[int64]int64{}
	for row, err := range s.db.Scan(s.t.Context(), &hengev1.ScanRequest{Keyspace: keyspace, Table: table}) {
		require.NoError(s.t, err)
		values[row.Columns["id"].GetBigint()] = row.Columns["n"].GetBigint()
	}
	return values
}

// audit requires the total to be intact, and returns how much has changed hands.
func (s *site) audit() (moved int64) {
	var total int64
	for _, keyspace := range []string{"main", "abroad"} {
		for _, balance := range s.values(keyspace, "accounts") {
			total, moved = total+balance, moved+max(balance, 0)
		}
	}
	require.Zero(s.t, total)
	return moved
}

func insist(write func() error) error {
	for {
		if err := write(); !fault.Transient(err) && !fault.Is(err, fault.Conflict) {
			return err
		}
	}
}

func TestBackupsDuringTransfersGoFromThreeNodesToFive(t *testing.T) {
	t.Parallel()
	source, store := openBank(t), newStore(t)
	var late atomic.Int64
	// One node's checkpoints come late, so that there is time for writes to get between them and the others.
	source.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetHold().GetStage() == clusterv1.Stage_STAGE_CHECKPOINT && m.To == fmt.Sprint("storage-", late.Load()) {
			time.AfterFunc(100*time.Millisecond, func() { m.Deliver(m.Done) })
		} else {
			m.Deliver(m.Done)
		}
	})
	var closing atomic.Bool
	var transfers, relayed atomic.Int64
	working, ctx := errgroup.WithContext(t.Context())
	for teller := range 4 {
		working.Go(func() (err error) {
			random := rand.New(rand.NewPCG(1, uint64(teller)))
			for round := 0; err == nil && !closing.Load(); round++ {
				from := random.IntN(accounts)
				err = insist(func() error { return source.transfer(ctx, from, fmt.Sprint(teller, "-", round)) })
				transfers.Add(1)
			}
			return err
		})
	}
	// Each of these writes follows from the one before, which is in another range.
	working.Go(func() (err error) {
		for step := 0; err == nil && !closing.Load(); step++ {
			update := add("relay", step%relayLength, 1)
			update.Options = &hengev1.WriteOptions{RequestId: fmt.Sprint("relay-", step)}
			err = insist(func() error { _, err := source.db.Update(ctx, update); return err })
			relayed.Add(1)
		}
		return err
	})
	acknowledged := map[string]int64{}
	for round := range 3 {
		late.Store(int64(round + 1))
		goal := transfers.Load() + 8
		require.Eventually(t, func() bool { return transfers.Load() >= goal }, cluster.Patience, time.Millisecond)
		before := relayed.Load()
		acknowledged[source.backUp(store)] = before
	}
	closing.Store(true)
	require.NoError(t, working.Wait())
	source.audit()

	target := start(t, cluster.Options{Nodes: 5, Ranges: 3})
	for name, before := range acknowledged {
		target.restore(store, name, backup.Selection{})
		require.Positive(t, target.audit())
		relay, steps := target.values("main", "relay"), int64(0)
		for _, count := range relay {
			steps += count
		}
		require.GreaterOrEqual(t, steps, before)
		for id := range int64(relayLength) {
			require.Equal(t, (steps+relayLength-1-id)/relayLength, relay[id], "the first %d steps, and no others: %v", steps, relay)
		}
		target.cql("DROP TABLE accounts", "DROP TABLE abroad.accounts", "DROP TABLE relay")
	}
}

func TestACommitThatItsRangesHaveNotHeardOfIsWhollyInTheBackup(t *testing.T) {
	t.Parallel()
	source, store := openBank(t), newStore(t)
	source.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetFinish() != nil {
			m.Done(nil, cluster.ErrRefused)
		} else {
			m.Deliver(m.Done)
		}
	})
	require.NoError(t, insist(func() error { return source.transfer(t.Context(), 0, "once") }))
	source.backUp(store)

	target := small(t)
	target.restore(store, "", backup.Selection{ReplicationFactor: 1})
	require.EqualValues(t, 3, target.audit())
}

func TestACutIsGivenUpIfALeaderIsLostBeforeWritesResume(t *testing.T) {
	t.Parallel()
	source := openBank(t)
	var lost atomic.Bool
	source.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetHold().GetStage() == clusterv1.Stage_STAGE_RESUME && !lost.Swap(true) {
			go func() {
				cluster.Kill(source.Nodes[slices.IndexFunc(source.Nodes, func(node *cluster.Node) bool { return node.Name == m.To })])
				m.Done(nil, cluster.ErrLost)
			}()
		} else {
			m.Deliver(m.Done)
		}
	})
	require.NoError(t, insist(func() error { return source.transfer(t.Context(), 0, "once") }))
	store := newStore(t)
	source.backUp(store)
	require.True(t, lost.Load())

	target := small(t)
	target.restore(store, "", backup.Selection{ReplicationFactor: 1})
	require.EqualValues(t, 3, target.audit())
}

func TestWritesGoOnWhenARouterDiesWhileTheyAreHeld(t *testing.T) {
	t.Parallel()
	source := openBank(t)
	var resumes atomic.Int64
	source.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetHold().GetStage() == clusterv1.Stage_STAGE_RESUME {
			resumes.Add(1)
			m.Done(nil, fault.New(fault.Internal, "the test keeps the ranges waiting"))
		} else {
			m.Deliver(m.Done)
		}
	})
	_, err := source.db.BackupStep(t.Context(), &clusterv1.BackupStepRequest{Kind: &clusterv1.BackupStepRequest_Begin{Begin: &clusterv1.BeginBackup{}}})
	require.Error(t, err)
	require.Positive(t, resumes.Load())
	require.NoError(t, insist(func() error { return source.transfer(t.Context(), 0, "after") }))
}

func TestTheMomentOutlivesItsTablesButNotItsNodes(t *testing.T) {
	t.Parallel()
	s, store := small(t), newStore(t)
	s.cql("CREATE TABLE t (k int PRIMARY KEY, v int) WITH mode = 'ordered'", "INSERT INTO t (k, v) VALUES (1, 1)")
	before, first, second := s.cql("SELECT * FROM t"), s.begin(store), s.begin(store)
	s.cql("UPDATE t SET v = 2 WHERE k = 1", "DROP TABLE t")
	require.NoError(t, first.Finish(t.Context(), func(backup.Amount) {}))

	s.Nodes[0].Stop()
	require.NoError(t, s.Nodes[0].Start())
	refused(t, second.Finish(t.Context(), func(backup.Amount) {}), fault.CursorExpired, "begin again")
	names, err := backup.Names(t.Context(), store)
	require.NoError(t, err)
	require.Equal(t, []string{first.Name}, names)

	s.restore(store, "", backup.Selection{})
	require.Equal(t, before, s.cql("SELECT * FROM t"))
}
