package engine

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
)

func TestAMalformedRecordIsDamageThatOutlastsALossOfPower(t *testing.T) {
	key := head(keys.TableID(1, keys.TunableRows, 1))
	span := &clusterv1.Span{Start: key, End: keys.PartitionEnd(key)}
	for name, meet := range map[string]func(*Engine){
		"by an audit": func(e *Engine) { e.Audit(t.Context(), span) },
		"by a merge": func(e *Engine) {
			require.NoError(t, e.CommitAndWait(t.Context(), element(key, 0, nil)))
			stored, err := e.Get(key)
			require.NoError(t, err)
			require.True(t, fault.Is(record.Check(stored), fault.Corrupt))
		},
	} {
		disk := vfs.NewCrashableMem()
		e := open(t, disk)
		require.NoError(t, e.CommitAndWait(t.Context(), element(key, 1, nil)))
		e.Audit(t.Context(), span)
		require.NoError(t, e.CommitAndWait(t.Context(), Write{Sets: []*clusterv1.Entry{{Key: key, Record: []byte{0xff}}}}))
		require.False(t, e.Damaged(), name)

		meet(e)
		require.True(t, e.Damaged(), name)
		require.True(t, open(t, disk.CrashClone(vfs.CrashCloneCfg{})).Damaged(), name)
	}
}
