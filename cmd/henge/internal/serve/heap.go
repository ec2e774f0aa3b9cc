package serve

import (
	"os"
	"sync"
)

const heapFloorBytes = 16 << 20

// raiseHeapFloor keeps bytes that count as live, but are never touched, so they take no memory themselves. A
// service has only a few megabytes that are really live, and without them would collect garbage every few
// hundred requests. It leaves the collector alone if the operator has set that up.
var raiseHeapFloor = sync.OnceValue(func() []byte {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, heapFloorBytes)
})
