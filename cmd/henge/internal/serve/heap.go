package serve

import (
	"os"
	"sync"
)

// heapFloor is counted as live, but never touched, so it takes no memory itself. A service has only a few
// megabytes that are really live, and without it would collect garbage every few hundred requests.
var heapFloor []byte

const heapFloorBytes = 16 << 20

// raiseHeapFloor leaves the collector alone if the operator has set it up.
var raiseHeapFloor = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		heapFloor = make([]byte, heapFloorBytes)
	}
})
