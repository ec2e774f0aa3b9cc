package ring_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func TestExplainGivesEachStepWithItsReason(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.put(quorum, sized(1, 1, 1500), sized(1, 2, 20), sized(1, 3, 20))
	lines := func(request proto.Message) (lines []string) {
		explained := r.explain(request)
		for _, step := range explained.Steps {
			lines = append(lines, fmt.Sprintf("%s: %s; %s", bill([]*hengev1.Consumed{step.Consumed}), step.Action, step.Reason))
		}
		return append(lines, explained.Warnings...)
	}
	require.Equal(t, []string{
		"t w6: change a row of 1,500 bytes to 2,300 bytes; the larger of the two rounds up to 3 blocks of 1 KiB, and a transaction costs double",
		"t w2: delete no row; the least that is charged is 1 block of 1 KiB, and a transaction costs double",
	}, lines(&hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{
		client.PutItem(putting(sized(1, 1, 2300))), client.DeleteItem(&hengev1.DeleteRequest{Table: "t", Key: at(2, 2)}),
	}}))
	require.Equal(t, []string{
		"t r1: read a page of 3 rows and 1,540 bytes, and return 1 of them; all that was read, before any filter or choice of columns, rounds up to 1 block of 4 KiB",
		"the filter drops 2 of 3 rows, which are paid for all the same",
		"this scans the whole table main.t, and pays for every row of it; a query reads one partition",
	}, lines(&hengev1.ScanRequest{Table: "t", Filter: client.Equal("c", number(1))}))

	explain := hengev1.NewCapacityServiceClient(r.conn).Explain
	_, err := explain(t.Context(), &hengev1.ExplainRequest{})
	refused(t, err, fault.InvalidRequest, "give a request to explain")
	_, err = explain(t.Context(), &hengev1.ExplainRequest{Request: &hengev1.ExplainRequest_Put{Put: putting(nil)}})
	refused(t, err, fault.MissingKey, `"p" needs a value`)
}
