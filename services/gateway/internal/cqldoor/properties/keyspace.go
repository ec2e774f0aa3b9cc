package properties

import (
	"strconv"

	"github.com/hengedb/henge/services/gateway/internal/core"
)

// The options of a keyspace. Each is set, to anything, or absent.
const (
	SimpleOption    = prefix + "simple_strategy"
	UndurableOption = prefix + "no_durable_writes"
)

// The classes of replication are in StrategyPackage.
const (
	StrategyPackage = "org.apache.cassandra.locator."
	Simple          = "SimpleStrategy"
	ByDatacenter    = "NetworkTopologyStrategy"
)

// Replication has the factors that the keyspace has in fact, whatever its statement asked for.
func Replication(k *core.Keyspace) map[string]string {
	shown, total := map[string]string{}, 0
	for datacenter, factor := range k.Replication {
		shown[datacenter], total = strconv.Itoa(int(factor)), total+int(factor)
	}
	if k.Options[SimpleOption] != "" {
		return map[string]string{"class": StrategyPackage + Simple, "replication_factor": strconv.Itoa(total)}
	}
	shown["class"] = StrategyPackage + ByDatacenter
	return shown
}

// DurableWrites is what the keyspace's statement said. Writes are durable either way.
func DurableWrites(k *core.Keyspace) bool { return k.Options[UndurableOption] == "" }
