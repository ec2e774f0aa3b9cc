package catalog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

func TestAReportThatFailsHoldsUpOnlyItsOwnRun(t *testing.T) {
	s, _ := foundInPlainEtcd(t)
	for _, run := range []string{"a", "b"} {
		for _, sequence := range []int64{9, 16} {
			require.NoError(t, LeaveUsage(t.Context(), s.etcd, &clusterv1.UsageReport{Run: []byte(run), Sequence: sequence}))
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var tried []string
	var waiting []int64
	CollectUsage(ctx, s.etcd, slog.New(slog.DiscardHandler), func(count int64) {
		if waiting = append(waiting, count); len(waiting) == 3 {
			stop()
		}
	}, func(report *clusterv1.UsageReport) error {
		if tried = append(tried, fmt.Sprint(string(report.Run), report.Sequence)); len(tried) == 1 {
			return errors.New("the ledger refuses")
		}
		return nil
	})
	require.Equal(t, []string{"a9", "b9", "b16", "a9", "a16"}, tried)
	require.Equal(t, []int64{4, 2, 0}, waiting)
}
