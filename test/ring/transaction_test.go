package ring_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
)

func (r *ring) transact(requestID string, items ...*hengev1.TransactItem) error {
	_, err := r.TransactWrite(r.t.Context(), &hengev1.TransactWriteRequest{Items: items, RequestId: requestID})
	return err
}

func account(p int) columns { return columns{"p": number(p), "c": number(0)} }

func deposit(p, amount int, condition *hengev1.Condition) *hengev1.TransactItem {
	return client.UpdateItem(&hengev1.UpdateRequest{Table: "t", Key: account(p), Changes: []*hengev1.Change{client.Add("n", number(amount))}, Condition: condition})
}

// balances returns those of accounts 0 to count-1, as of one moment.
func (r *ring) balances(count int) (balances []string) {
	request := &hengev1.TransactGetRequest{}
	for p := range count {
		request.Gets = append(request.Gets, &hengev1.GetRequest{Table: "t", Key: account(p)})
	}
	response, err := r.TransactGet(r.t.Context(), request)
	require.NoError(r.t, err)
	for _, result := range response.Results {
		balances = append(balances, result.Row.GetColumns()["n"].GetNumber())
	}
	return balances
}

// interactive is a Transact stream.
type interactive struct {
	t      *testing.T
	stream hengev1.DataService_TransactClient
}

func (r *ring) begin() interactive {
	stream, err := r.Transact(r.t.Context())
	require.NoError(r.t, err)
	return interactive{r.t, stream}
}

func (x interactive) do(request *hengev1.TransactRequest) (*hengev1.TransactResponse, error) {
	_ = x.stream.Send(request) // The receive says why it failed.
	return x.stream.Recv()
}

func (x interactive) write(item *hengev1.TransactItem) error {
	_, err := x.do(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Write{Write: item}})
	return err
}

func (x interactive) query(request *hengev1.QueryRequest) (rows []string) {
	for {
		response, err := x.do(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Query{Query: request}})
		require.NoError(x.t, err)
		rows = append(rows, showAll(response.GetQuery().Rows)...)
		if request.PageToken = response.GetQuery().NextPageToken; request.PageToken == "" {
			return rows
		}
	}
}

func (x interactive) commit() error {
	_, err := x.do(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Commit{Commit: &hengev1.Commit{}}})
	return err
}

func TestATransactionIsAllOrNothingWithAReasonForEachItem(t *testing.T) {
	for _, ranges := range []int{1, 16} {
		t.Run(fmt.Sprint(ranges, " ranges"), func(t *testing.T) {
			r := startOrdered(t, cluster.Options{Ranges: ranges})
			open := []*hengev1.TransactItem{deposit(0, 5, nil), deposit(1, 5, nil), deposit(2, 5, nil), deposit(3, 5, nil)}
			r.eventually(func() bool { return r.transact("open", open...) == nil })
			require.NoError(t, r.transact("open", open...))
			require.Equal(t, []string{"5", "5", "5", "5", ""}, r.balances(5), "the token made the repeat harmless")

			// Whichever item is the anchor's, it and the others all give their reasons.
			for sound := range 4 {
				items, reasons := make([]*hengev1.TransactItem, 4), slices.Repeat([]string{"CONDITION_FAILED"}, 4)
				for p := range items {
					items[p] = client.CheckItem(&hengev1.Check{Table: "t", Key: account(p), Condition: client.AtLeast("n", number(6))})
				}
				items[sound], reasons[sound] = deposit(sound, 1, nil), "NONE"
				metadata := refused(t, r.transact("", items...), fault.TransactionCancelled, "the condition is false")
				require.Equal(t, strings.Join(reasons, ","), metadata["reasons"])
			}
			require.Equal(t, []string{"5", "5", "5", "5"}, r.balances(4))
		})
	}
}

func TestTheServerRetriesTransactionsThatMeet(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.settled(6, 5, 5)
	var transacting sync.WaitGroup
	for first := range 40 {
		transacting.Go(func() {
			assert.NoError(t, r.transact("", deposit(first%4, 1, nil), deposit((first+1)%4, 1, nil), deposit((first+2)%4, 1, nil)))
		})
	}
	transacting.Wait()
	require.Equal(t, []string{"30", "30", "30", "30"}, r.balances(4))
}

func TestAnInteractiveTransactionSeesPhantoms(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.settled(6, 5, 5)
	r.put(quorum, key(1), key(5))
	upTo3 := func() *hengev1.QueryRequest {
		return &hengev1.QueryRequest{Table: "t", Key: columns{"p": number(1)}, Range: &hengev1.KeyRange{Upper: &hengev1.Bound{Value: number(3)}}, Filter: client.Exists("v")}
	}
	for c, conflicts := range map[int]bool{2: true, 3: true, 4: false} {
		for _, writes := range []bool{true, false} {
			x := r.begin()
			require.Empty(t, x.query(upTo3()))
			if writes {
				require.NoError(t, x.write(deposit(7, 1, nil)))
			}
			r.put(quorum, key(c))
			if err := x.commit(); conflicts {
				refused(t, err, fault.Conflict, "run it again")
			} else {
				require.NoError(t, err)
			}
			r.delete(quorum, key(c))
		}
	}
	require.Equal(t, "c=0 n=1 p=7", r.get(quorum, account(7)))
}

func TestARouterThatDiesMidCommitLeavesAllOrNothingAndNoLock(t *testing.T) {
	for name, committed := range map[string]bool{"before the decision": false, "after the decision": true} {
		t.Run(name, func(t *testing.T) {
			r := startOrdered(t, cluster.Options{})
			r.settled(6, 5, 5)
			decisions := make(chan cluster.Message, 1)
			r.Network.Intercept(func(m cluster.Message) {
				if evaluate := m.Request.GetLead().GetEvaluate(); m.From == "router-1" && evaluate.GetAttempt() != nil && !evaluate.Prepare {
					decisions <- m
					return
				}
				m.Deliver(m.Done)
			})
			outcome := make(chan error)
			go func() { outcome <- r.transact("", deposit(0, 1, nil), deposit(1, 1, nil), deposit(2, 1, nil)) }()
			decision, decided := <-decisions, make(chan *clusterv1.Outcome, 1)
			deliver := func() *clusterv1.Outcome {
				decision.DeliverLate(cluster.Patience, func(response *clusterv1.Response, _ error) { decided <- response.GetOutcome() })
				return <-decided
			}
			want := ""
			if committed {
				require.False(t, deliver().Abandoned)
				want = "1"
			}
			for _, node := range r.Nodes {
				r.Network.Cut("router-1", node.Name)
			}
			decision.Done(nil, cluster.ErrLost)
			refused(t, <-outcome, fault.OutcomeUnknown, "")
			r.Network.Heal()

			require.Equal(t, []string{want, want, want}, r.balances(3))
			require.Equal(t, !committed, deliver().Abandoned, "the first decision logged wins")
			require.Equal(t, []string{want, want, want}, r.balances(3))
			r.settled(6, 5, 5)
		})
	}
}

func TestASlowTransactionThatHoldsNobodyUpIsNotAbandoned(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.settled(6, 5, 5)
	// The decision, and any copy of it, is held until the locks are older than one that is wanted may get.
	heldUntil := sync.OnceValue(func() time.Time { return time.Now().Add(40 * quickTick) })
	var abandoned atomic.Bool
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetResolve() != nil {
			abandoned.Store(true)
		}
		if evaluate := m.Request.GetLead().GetEvaluate(); m.From == "router-1" && evaluate.GetAttempt() != nil && !evaluate.Prepare {
			time.AfterFunc(time.Until(heldUntil()), func() { m.Deliver(m.Done) })
			return
		}
		m.Deliver(m.Done)
	})
	require.NoError(t, r.transact("", deposit(0, 1, nil), deposit(1, 1, nil), deposit(2, 1, nil)))
	require.False(t, abandoned.Load())
	require.Equal(t, []string{"1", "1", "1"}, r.balances(3))
}

func TestBadTransactionsAreRefusedAndChangeNothing(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.settled(6, 5, 5)
	var many []*hengev1.TransactItem
	for p := range limits.TransactionItems {
		many = append(many, deposit(p+1, 1, nil))
	}
	put := func(request *hengev1.PutRequest) []*hengev1.TransactItem {
		request.Table, request.Row = cmp.Or(request.Table, "t"), key(1)
		return []*hengev1.TransactItem{client.PutItem(request)}
	}
	long := client.Or(slices.Repeat([]*hengev1.Condition{client.Exists("n")}, limits.ConditionTerms)...)
	for reason, cases := range map[fault.Reason]map[string][]*hengev1.TransactItem{
		fault.LimitExceeded: {"at most 100 items": many, "at most 10000 operators": put(&hengev1.PutRequest{Condition: long})},
		fault.InvalidRequest: {
			"items 0 and 1 touch the same row": {deposit(0, 1, nil)},
			"main.loose is tunable":            put(&hengev1.PutRequest{Table: "loose"}),
			"cannot have a timestamp":          put(&hengev1.PutRequest{Options: &hengev1.WriteOptions{Timestamp: proto.Int64(1)}}),
			"no consistency level":             put(&hengev1.PutRequest{Consistency: one}),
			"no `returning`":                   put(&hengev1.PutRequest{Returning: hengev1.Returning_RETURNING_OLD}),
			"a condition needs one of":         {client.CheckItem(&hengev1.Check{Table: "t", Key: key(1)})},
		},
	} {
		for message, items := range cases {
			refused(t, r.transact("", append([]*hengev1.TransactItem{deposit(0, 1, nil)}, items...)...), reason, message)
		}
	}
	refused(t, r.transact(""), fault.InvalidRequest, "at least one item")

	x := r.begin()
	for _, item := range many {
		require.NoError(t, x.write(item))
	}
	refused(t, x.write(deposit(0, 1, nil)), fault.LimitExceeded, "at most 100 items")

	x = r.begin()
	_, err := x.do(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Write{Write: many[0]}, IdleTimeoutMillis: 1})
	require.NoError(t, err)
	_, err = x.stream.Recv()
	refused(t, err, fault.Timeout, "abandoned")

	require.Empty(t, r.scan(&hengev1.ScanRequest{Table: "t"}))
	require.NoError(t, r.transact("", many...))
	require.Len(t, r.scan(&hengev1.ScanRequest{Table: "t"}), limits.TransactionItems)
}

func TestDroppingTheAnchorsKeyspaceWaitsUntilItsCommitsAreKnown(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 2})
	_, err := r.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "later", RangeCount: 1})
	require.NoError(t, err)
	r.create(&hengev1.Table{Keyspace: "later", Name: "t", Mode: hengev1.Mode_MODE_ORDERED, Columns: declare("p int"), PartitionKey: []string{"p"}})
	r.settled(1, 1, 1)
	var asked atomic.Int32
	r.Network.Intercept(func(m cluster.Message) {
		lead := m.Request.GetLead()
		if lead.GetClose() != nil {
			asked.Add(1)
		}
		// The other ranges learn nothing until the drop has been held up for a while.
		if (lead.GetFinish() != nil || lead.GetResolve() != nil) && asked.Load() < 10 {
			m.Done(nil, cluster.ErrRefused)
			return
		}
		m.Deliver(m.Done)
	})
	anchor := client.PutItem(&hengev1.PutRequest{Keyspace: "later", Table: "t", Row: columns{"p": number(1)}})
	require.NoError(t, r.transact("", deposit(0, 1, nil), deposit(1, 1, nil), deposit(3, 1, nil), anchor))
	_, err = r.DropKeyspace(t.Context(), &hengev1.DropKeyspaceRequest{Name: "later", DropTables: true})
	require.NoError(t, err)
	require.GreaterOrEqual(t, asked.Load(), int32(10))
	require.Equal(t, []string{"1", "1", "", "1"}, r.balances(4))
}

func TestAReadOfAComputedStaticDependsOnTheRowThatItCameFrom(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.create(&hengev1.Table{
		Name: "shared", Mode: hengev1.Mode_MODE_ORDERED, Columns: declare("p int", "c int", "v int", "s int static"),
		PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c"}},
	})
	r.settled(1, 0, 0)
	put := func(c, v int) {
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "shared", Row: with(key(c), "v", number(v))})
		require.NoError(t, err)
	}
	put(1, 0)
	put(5, 10)
	x := r.begin()
	fromRow := &hengev1.Change{Column: "s", Operand: &hengev1.Operand{Kind: &hengev1.Operand_Path{Path: &hengev1.Path{Column: "v"}}}}
	require.NoError(t, x.write(client.UpdateItem(&hengev1.UpdateRequest{Table: "shared", Key: key(5), Changes: []*hengev1.Change{fromRow}})))
	require.Equal(t, []string{"c=1 p=1 s=10 v=0"}, x.query(&hengev1.QueryRequest{Table: "shared", Key: key(1)}))
	put(5, 20)
	refused(t, x.commit(), fault.Conflict, "")
}

func TestATransactionsGetsAreBoundedOverAllItsRanges(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.settled(6, 5, 5)
	request := &hengev1.TransactGetRequest{}
	for p := range 12 {
		request.Gets = append(request.Gets, &hengev1.GetRequest{Table: "t", Key: account(p)})
	}
	var returned atomic.Int64
	r.Network.Intercept(func(m cluster.Message) {
		m.Deliver(func(response *clusterv1.Response, err error) {
			if m.From == "gateway-1" {
				returned.Store(int64(response.SizeVT()))
			}
			m.Done(response, err)
		})
	})
	filled := 0
	for _, rows := range []int{3, 4, 12} {
		for ; filled < rows; filled++ {
			r.put(quorum, with(account(filled), "v", client.Blob(make([]byte, 900<<10))))
		}
		if _, err := r.TransactGet(t.Context(), request); rows == 3 {
			require.NoError(t, err)
		} else {
			refused(t, err, fault.LimitExceeded, "gets return at most")
		}
		require.Less(t, returned.Load(), int64(2*limits.ResponseBytes))
	}
}
