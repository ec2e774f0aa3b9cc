package dynamodb_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/hengedb/henge/test/cluster"
)

// wholeRun stands in for a test, so that a cluster can outlive each of them. It has only what a cluster calls.
type wholeRun struct {
	testing.TB
	cleanups []func()
}

var (
	run wholeRun
	// It has one node, so that an eventual read never goes back.
	sharedCluster = sync.OnceValue(func() *cluster.Cluster {
		return cluster.Start(&run, cluster.Options{Nodes: 1, Gateways: 2, Ranges: 4, Log: io.Discard})
	})
)

func TestMain(m *testing.M) {
	m.Run()
	for _, cleanup := range slices.Backward(run.cleanups) {
		cleanup()
	}
}

func (r *wholeRun) Cleanup(cleanup func())          { r.cleanups = append(r.cleanups, cleanup) }
func (*wholeRun) Context() context.Context          { return context.Background() }
func (*wholeRun) Errorf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (*wholeRun) Helper()                           {}
func (*wholeRun) Name() string                      { return "the shared cluster" }
func (*wholeRun) Output() io.Writer                 { return os.Stderr }

func (r *wholeRun) TempDir() string {
	dir, err := os.MkdirTemp("", "henge-test")
	if err != nil {
		panic(err)
	}
	r.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
