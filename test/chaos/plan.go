// Package chaos runs workloads against real services while faults strike them, and checks what the
// clients saw. docs/testing.md describes it.
package chaos

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hengedb/henge/test/cluster"
)

// plan is the cluster that a seed runs on.
type plan struct {
	cluster.Options
	// trustedTime keeps the clocks of all storage nodes but one right.
	trustedTime bool
}

// The streams of a seed's randomness. The cluster and the faults take the low numbers.
const (
	planStream   = 1000
	workerStream = 2000
)

func planFor(seed uint64) plan {
	random := rand.New(rand.NewPCG(seed, planStream))
	oneOf := func(choices ...int) int { return choices[random.IntN(len(choices))] }
	return plan{
		Options: cluster.Options{
			Seed: seed, Routers: 2, Gateways: 2, Relays: true,
			Nodes:     oneOf(3, 3, 3, 5),
			Ranges:    oneOf(2, 3, 16),
			Tick:      time.Duration(oneOf(10, 12, 15)) * time.Millisecond * slowdown,
			SyncTime:  time.Duration(oneOf(1, 2, 4)) * time.Millisecond,
			LogBytes:  oneOf(0, 2<<10),
			HintBytes: int64(oneOf(0, 0, 1)),
		},
		trustedTime: random.IntN(2) == 0,
	}
}

func (p plan) String() string {
	return fmt.Sprintf("%d nodes, %d ranges, tick %v, syncs up to %v, short logs %t, hints %t, trusted time %t",
		p.Nodes, p.Ranges, p.Tick, p.SyncTime, p.LogBytes > 0, p.HintBytes == 0, p.trustedTime)
}
