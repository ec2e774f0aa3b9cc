package workload

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Operation is one kind of request.
type Operation string

// The operations. An update replaces the whole row.
const (
	Read            Operation = "read"
	Update          Operation = "update"
	Insert          Operation = "insert"
	Scan            Operation = "scan"
	ReadModifyWrite Operation = "read-modify-write"
	Increment       Operation = "increment"
	Transfer        Operation = "transfer"
	ReadAndTransfer Operation = "read-and-transfer"
)

// Mix is a workload: which operations, how often, and on which keys.
type Mix struct {
	Name string
	Keys Distribution
	// shares add up to 100.
	shares []share
}

type share struct {
	operation Operation
	percent   int
}

// The mixes of one operation. Only ReadOnly needs a load phase.
var (
	ReadOnly             = Mix{"c", Zipfian, []share{{Read, 100}}}
	WriteOnly            = Mix{"write", Uniform, []share{{Update, 100}}}
	Increments           = Mix{"increment", Uniform, []share{{Increment, 100}}}
	HotIncrements        = Mix{"hot", Single, []share{{Increment, 100}}}
	Transfers            = Mix{"transfer", Uniform, []share{{Transfer, 100}}}
	InteractiveTransfers = Mix{"interactive", Uniform, []share{{ReadAndTransfer, 100}}}
)

// Mixes are YCSB's core workloads, then the others.
var Mixes = []Mix{
	{"a", Zipfian, []share{{Read, 50}, {Update, 50}}},
	{"b", Zipfian, []share{{Read, 95}, {Update, 5}}},
	ReadOnly,
	{"d", Latest, []share{{Read, 95}, {Insert, 5}}},
	{"e", Zipfian, []share{{Scan, 95}, {Insert, 5}}},
	{"f", Zipfian, []share{{Read, 50}, {ReadModifyWrite, 50}}},
	WriteOnly, Increments, HotIncrements, Transfers, InteractiveTransfers,
}

// MixNamed finds one of Mixes, by its name in any case.
func MixNamed(name string) (Mix, error) {
	var names []string
	for _, mix := range Mixes {
		if strings.EqualFold(mix.Name, name) {
			return mix, nil
		}
		names = append(names, mix.Name)
	}
	return Mix{}, fmt.Errorf("there is no workload %q; use one of %s", name, strings.Join(names, ", "))
}

// String describes the mix, as in "95% read, 5% update".
func (m Mix) String() string {
	var parts []string
	for _, share := range m.shares {
		parts = append(parts, fmt.Sprintf("%d%% %s", share.percent, share.operation))
	}
	return strings.Join(parts, ", ")
}

// Has reports whether the mix includes the operation.
func (m Mix) Has(operation Operation) bool {
	for _, share := range m.shares {
		if share.operation == operation {
			return true
		}
	}
	return false
}

// NeedsLoad reports whether the mix reads rows, which Load must have written.
func (m Mix) NeedsLoad() bool {
	return m.Has(Read) || m.Has(Scan) || m.Has(ReadModifyWrite)
}

// NeedsTransactions reports whether the mix changes two counters at once.
func (m Mix) NeedsTransactions() bool { return m.Has(Transfer) || m.Has(ReadAndTransfer) }

// NeedsCounters reports whether the mix needs Counters, all of them at zero.
func (m Mix) NeedsCounters() bool { return m.Has(Increment) || m.NeedsTransactions() }

func (m Mix) choose(random *rand.Rand) Operation {
	roll, i := random.IntN(100), 0
	for ; roll >= m.shares[i].percent; i++ {
		roll -= m.shares[i].percent
	}
	return m.shares[i].operation
}
