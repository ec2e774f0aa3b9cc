package workers

import (
	"sync"
	"testing"

	"go.uber.org/goleak"
)

func TestEveryTaskRunsAtOnceAndCloseLeavesNothing(t *testing.T) {
	defer goleak.VerifyNone(t)
	var pool Pool
	defer pool.Close()
	for range 3 {
		// No task can finish until all have begun.
		var begun, finished sync.WaitGroup
		begun.Add(2 * maxIdle)
		finished.Add(2 * maxIdle)
		for range 2 * maxIdle {
			pool.Go(func() {
				begun.Done()
				begun.Wait()
				finished.Done()
			})
		}
		finished.Wait()
	}
}
