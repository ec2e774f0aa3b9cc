package ring_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func TestIndexWritesArePricedByWhatTheyChange(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.index("t", &hengev1.Index{Name: "by_g", PartitionKey: indexKeys("g text"), Columns: []string{"v"}})
	update := func(change *hengev1.Change) *hengev1.UpdateRequest {
		return &hengev1.UpdateRequest{Table: "t", Key: at(1, 1), Changes: []*hengev1.Change{change}}
	}
	r.costs("t w1", putting(at(1, 1)))
	r.costs("t w1 t/by_g w1", update(client.Assign("g", text("a"))))
	r.costs("t w1 t/by_g w2", update(client.Assign("g", text("b"))))
	r.costs("t w3", update(client.Assign("other", sized(0, 0, 2*kib+99)["v"])))
	r.costs("t w4 t/by_g w2", update(client.Assign("v", sized(0, 0, kib+99)["v"])))
	r.costs("t w4", update(client.Assign("v", sized(0, 0, kib+99)["v"])))
	r.costs("t w8 t/by_g w2", &hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{client.UpdateItem(update(client.Remove("g")))}})
}

func TestAnIndexDrawsOnItsTableUnlessItHasCapacityOfItsOwn(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.index("t", byGroup())
	limit := func(index string, rates *hengev1.Rates) {
		_, err := hengev1.NewCapacityServiceClient(r.conn).SetCapacity(t.Context(), &hengev1.SetCapacityRequest{
			Table: "t", Index: index, Capacity: &hengev1.Capacity{Mode: &hengev1.Capacity_OnDemand{OnDemand: rates}},
		})
		require.NoError(t, err)
	}
	throttledBy := func(of string, request func() error) {
		r.eventually(func() bool {
			failure, _ := fault.FromStatus(request())
			return failure != nil && failure.Metadata["of"] == of
		})
	}
	read := func() error {
		_, err := r.Query(t.Context(), inGroup("a"))
		return err
	}
	r.put(quorum, with(sized(1, 1, 200*kib), "g", text("a")))
	limit("", &hengev1.Rates{ReadUnits: 1})
	throttledBy("main.t", read)
	limit("by_g", &hengev1.Rates{WriteUnits: 1})
	r.eventually(func() bool { return cmp.Or(read(), read(), read()) == nil })
	n := 0
	throttledBy("main.t/by_g", func() error {
		n++
		return r.change(at(1, 1), client.Assign("n", number(n)))
	})
}
