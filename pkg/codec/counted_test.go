package codec

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

type tally struct{ bytes atomic.Int64 }

func (t *tally) Add(bytes int) { t.bytes.Add(int64(bytes)) }

func TestAnEncodingIsCountedUntilItIsFreedOrDropped(t *testing.T) {
	message := &hengev1.GetRequest{Table: string(make([]byte, 5000))}
	for _, free := range []bool{true, false} {
		var held tally
		encoded, err := Codec{}.Marshal(Counted{message, &held})
		require.NoError(t, err)
		require.EqualValues(t, message.SizeVT(), held.bytes.Load())
		if runtime.KeepAlive(encoded); free {
			encoded.Free()
			require.Zero(t, held.bytes.Load())
		}
		require.Eventually(t, func() bool {
			runtime.GC()
			return held.bytes.Load() == 0
		}, time.Minute, 10*time.Millisecond)
	}
}
