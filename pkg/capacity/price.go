// Package capacity prices requests in DynamoDB's read and write units, whichever door they came
// through, and says what a table's settings allow.
package capacity

// The blocks in which sizes are charged.
const (
	ReadBlock  = 4 << 10
	WriteBlock = 1 << 10
)

// Halves counts half units, the least that anything costs, so that sums are exact.
type Halves int64

// Unit is one unit.
const Unit Halves = 2

// Units returns the count in units.
func (h Halves) Units() float64 { return float64(h) / float64(Unit) }

// Cost is an amount of read units and of write units.
type Cost struct {
	Read, Write Halves
}

// Plus returns the sum.
func (c Cost) Plus(other Cost) Cost { return Cost{c.Read + other.Read, c.Write + other.Write} }

// Minus returns the difference.
func (c Cost) Minus(other Cost) Cost { return Cost{c.Read - other.Read, c.Write - other.Write} }

// Access is one thing that is rounded and charged on its own: an item, or a page.
type Access struct {
	// Bytes is what a read evaluated, or the larger of a written item before and after.
	Bytes uint64
	Write bool
	// Eventual is for a read that may be stale.
	Eventual bool
	// Transactional is for the items of a transaction.
	Transactional bool
	// Replayed is for a write whose request id had already been carried out.
	Replayed bool
}

// Price is the one pricing function.
func Price(a Access) Cost {
	units := Halves(a.Blocks()) * Unit
	switch {
	case a.Replayed:
		return Cost{Read: units}
	case a.Transactional:
		units *= 2
	case a.Eventual:
		units /= 2
	}
	if a.Write {
		return Cost{Write: units}
	}
	return Cost{Read: units}
}

// Block returns the size of the blocks that the access is charged in.
func (a Access) Block() uint64 {
	if a.Write && !a.Replayed {
		return WriteBlock
	}
	return ReadBlock
}

// Blocks returns how many it takes, which is never none.
func (a Access) Blocks() uint64 { return max(1, (a.Bytes+a.Block()-1)/a.Block()) }

// Sum returns the price of them all.
func Sum(accesses []Access) (total Cost) {
	for _, a := range accesses {
		total = total.Plus(Price(a))
	}
	return total
}
