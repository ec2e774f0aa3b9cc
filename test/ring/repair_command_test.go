package ring_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/repair"
	"github.com/hengedb/henge/test/cluster"
)

// addIdleRepairer adds one that makes its first pass, and then no other unless it is asked.
func (r *ring) addIdleRepairer(bytes int64) {
	r.AddRepairer(func(config *repair.Config) { config.Interval, config.Bytes = time.Hour, bytes })
	r.eventually(func() bool { status := r.status(); return status.Repairers == 1 && allRepaired(status) })
}

func (r *ring) repairOnce(request *hengev1.RepairRequest) (*hengev1.RepairResponse, error) {
	return hengev1.NewClusterServiceClient(r.conn).Repair(r.t.Context(), request)
}

func TestARepairThatIsAskedForReportsItsProgress(t *testing.T) {
	const rows = 600
	r := start(t, cluster.Options{HintBytes: hintsOff, Ranges: 4})
	r.addIdleRepairer(32 << 10)
	r.without(func() { r.writeEach(0, rows, putAccount) }, 1)

	request, last, calls := &hengev1.RepairRequest{Table: "t"}, &hengev1.RepairResponse{}, 0
	for calls == 0 || request.ResumeToken != "" {
		response, err := r.repairOnce(request)
		require.NoError(t, err)
		require.GreaterOrEqual(t, response.RangesDone, last.RangesDone)
		require.GreaterOrEqual(t, response.RowsCompared, last.RowsCompared)
		request.ResumeToken, last, calls = response.ResumeToken, response, calls+1
		if calls > 1 {
			continue
		}

		require.NotEmpty(t, response.ResumeToken, "the rate limit leaves work for another call")
		for _, foreign := range []*hengev1.RepairRequest{
			{ResumeToken: response.ResumeToken}, {Table: "t", ResumeToken: response.ResumeToken[1:]}, {Table: "t", ResumeToken: "?"},
		} {
			_, err := r.repairOnce(foreign)
			refused(t, err, fault.InvalidPageToken, "begin again")
		}
	}
	require.True(t, converged(t, r.Cluster, "t"))
	require.Equal(t, []uint64{4, 4, rows, rows}, []uint64{uint64(last.Ranges), uint64(last.RangesDone), last.RowsCompared, last.RowsMended})
	require.Positive(t, last.BytesMoved)
}

func TestARepairThatCannotRunSaysWhy(t *testing.T) {
	r := start(t, cluster.Options{Ranges: 2})
	_, err := r.repairOnce(&hengev1.RepairRequest{})
	refused(t, err, fault.Unavailable, "start one with `henge repair`")

	r.addIdleRepairer(0)
	_, err = r.repairOnce(&hengev1.RepairRequest{Keyspace: "nowhere"})
	refused(t, err, fault.KeyspaceNotFound, "nowhere")
	_, err = r.repairOnce(&hengev1.RepairRequest{Table: "nothing"})
	refused(t, err, fault.TableNotFound, "nothing")
	response, err := r.repairOnce(&hengev1.RepairRequest{})
	require.NoError(t, err)
	require.EqualValues(t, 2, response.Ranges)

	r.Nodes[1].Stop()
	_, err = r.repairOnce(&hengev1.RepairRequest{})
	refused(t, err, fault.NotEnoughReplicas, "storage-2 is down")
}
