//go:build linux

package processes

import (
	"testing"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

func TestKillingEachNodeInTurnLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes", "--no-restart")
	b := openBank(c)
	for _, node := range []string{"storage-1", "storage-2", "storage-3"} {
		c.killChild(node)
		b.awaitBusiness()
		c.service(node)
		c.awaitNodes(3)
		c.awaitStatus("every node leads again", everyNodeLeads)
		b.awaitBusiness()
	}
	b.audit()
}

func everyNodeLeads(status *hengev1.StatusResponse) bool {
	for _, node := range status.GetNodes() {
		if node.GetLeaders() == 0 {
			return false
		}
	}
	return true
}

func TestKillingTheRouterLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes")
	b := openBank(c)
	for range 2 {
		c.killChild("router-1")
		b.awaitBusiness()
	}
	b.audit()
}

func TestOrderedRowsOutliveAKillOfEverything(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t).up(mode)
		b := openBank(c)
		pids := c.pids()
		c.Kill()
		awaitGone(t, pids)

		c.up(mode)
		b.awaitBusiness()
		b.audit()
	})
}
