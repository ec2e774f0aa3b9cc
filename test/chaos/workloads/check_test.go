package workloads

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/chaos/history"
)

// step is an operation of a made-up history. It begins when the one before it has returned.
type step history.Op

func (s step) ends(outcome history.Outcome) step { s.Outcome = outcome; return s }
func (s step) unknown() step                     { s.Result = 0; return s.ends(history.Unknown) }
func (s step) failed() step                      { s.Result = 0; return s.ends(history.Failed) }

// lingering returns only after every other step.
func (s step) lingering() step { s.Return = time.Hour; return s }

func get(result int64) step      { return step{Kind: kindGet, Result: result} }
func plainGet(result int64) step { return step{Kind: kindPlainGet, Result: result} }
func put(value int64) step       { return step{Kind: kindPut, Value: value} }
func swap(old, value int64) step { return step{Kind: kindSwap, Result: old, Value: value} }
func remove(old int64) step      { return step{Kind: kindDelete, Result: old} }
func increment(to int64) step    { return step{Kind: kindIncrement, Result: to} }

func cas(expected, value int64) step {
	return step{Kind: kindCompareAndSet, Expected: expected, Result: expected, Value: value}
}

func rejectedCAS(expected, value int64) step {
	return step{Kind: kindCompareAndSet, Expected: expected, Value: value, Outcome: history.Rejected}
}

// verdicts holds histories by name, each with a part of its error, or nothing if it is sound.
type verdicts map[string]struct {
	complaint string
	steps     []step
}

func (v verdicts) run(t *testing.T, check func([]history.Op) error) {
	for name, c := range v {
		t.Run(name, func(t *testing.T) {
			var ops []history.Op
			for i, s := range c.steps {
				s.Client, s.Call = i, time.Duration(2*i)*time.Second
				s.Return = max(s.Return, s.Call+time.Second)
				if s.Outcome == "" {
					s.Outcome = history.Acknowledged
				}
				ops = append(ops, history.Op(s))
			}
			if c.complaint == "" {
				require.NoError(t, check(ops))
			} else {
				require.ErrorContains(t, check(ops), c.complaint)
			}
		})
	}
}

func TestTheRegisterCheck(t *testing.T) {
	const illegal = "not linearizable"
	verdicts{
		"in turn":                            {"", []step{get(0), put(1), swap(1, 2), rejectedCAS(1, 3), cas(2, 4), remove(4), cas(0, 5), get(5)}},
		"an unknown write never lands":       {"", []step{put(1), put(2).unknown(), get(1)}},
		"an unknown write lands late":        {"", []step{swap(0, 1).unknown(), put(2), get(2), get(1)}},
		"an unknown delete lands late":       {"", []step{remove(0).unknown(), put(1), get(1), get(0)}},
		"an unseen write explains rejection": {"", []step{put(1), put(2).unknown(), rejectedCAS(1, 3), put(4)}},
		"a plain read misses an unknown":     {"", []step{put(1), put(2).unknown(), get(2), plainGet(1)}},

		"a stale read":                    {"already replaced", []step{put(1), put(2), get(1)}},
		"a lost write":                    {"already replaced", []step{put(1), get(0)}},
		"a stale plain read":              {"already replaced", []step{put(1), remove(1), plainGet(1)}},
		"a replaced unknown write":        {"already replaced", []step{put(1).unknown(), swap(1, 2), plainGet(1)}},
		"a failed write shows":            {"no write", []step{put(1).failed(), get(1)}},
		"a rejected write shows":          {"no write", []step{rejectedCAS(7, 1), get(1)}},
		"a read of the future":            {"no write", []step{get(1), put(1)}},
		"a read goes back":                {illegal, []step{put(1), put(2).lingering(), get(2), get(1)}},
		"two swaps of one value":          {illegal, []step{put(1), swap(1, 2).lingering(), swap(1, 3)}},
		"a rejection without cause":       {illegal, []step{put(1), rejectedCAS(1, 2)}},
		"a condition ignored":             {illegal, []step{put(1), cas(7, 2).unknown(), get(2)}},
		"an unknown write lands twice":    {illegal, []step{put(1).unknown(), get(1), put(2), get(2), get(1)}},
		"an unknown delete lands twice":   {illegal, []step{remove(0).unknown(), put(1), get(0), put(2), get(0)}},
		"an unseen write is then not met": {illegal, []step{put(1), put(2).unknown(), rejectedCAS(1, 3), get(1)}},
	}.run(t, checkRegister)
}

func TestTheCounterCheck(t *testing.T) {
	verdicts{
		"in turn":              {"", []step{get(0), increment(1), plainGet(1), increment(2), get(2)}},
		"an unknown one lands": {"", []step{increment(0).unknown(), increment(1), get(2), plainGet(1)}},

		"one value twice":     {"both returned", []step{increment(1).lingering(), increment(1)}},
		"lost":                {"went back", []step{increment(1), get(0)}},
		"a stale plain read":  {"went back", []step{increment(1), plainGet(0)}},
		"a read goes back":    {"went back", []step{increment(0).unknown(), get(1), get(0)}},
		"applied twice":       {"at most 1", []step{increment(0).unknown(), get(2)}},
		"a failed one counts": {"at most 0", []step{increment(0).failed(), increment(2)}},
		"nothing returned":    {"found -1", []step{increment(0)}},
	}.run(t, checkCounter)
}

func TestTheExpiryCheck(t *testing.T) {
	verdicts{
		"expires":            {"", []step{put(1), get(1), get(0), get(0)}},
		"lands late":         {"", []step{put(1).unknown(), get(0), get(1)}},
		"comes back":         {"had found expired", []step{put(1), get(0), get(1)}},
		"an unknown returns": {"had found expired", []step{put(1).unknown(), get(1), get(0), get(1)}},
		"a failed put shows": {"put failed", []step{put(1).failed(), get(1)}},
	}.run(t, func(ops []history.Op) error { return checkExpiry(ops, false) })
	verdicts{
		"lives":         {"", []step{put(1), get(1)}},
		"expires early": {"hours to live", []step{put(1), get(0)}},
	}.run(t, func(ops []history.Op) error { return checkExpiry(ops, true) })
}

func TestTheBankCheck(t *testing.T) {
	const opening = openingBalance
	pay := step{Kind: kindTransfer, Key: "t1", Rows: map[string]int64{"0a": -10, "0b": 10}}
	audit := func(a, b int64) step {
		return step{Kind: kindAudit, Key: "0", Rows: map[string]int64{"0a": opening + a, "0b": opening + b, "0c": opening, "0d": opening}}
	}
	entries := func(times int64) step { return step{Kind: kindLedger, Rows: map[string]int64{"t1": times}} }
	verdicts{
		"made":                 {"", []step{pay, get(1), audit(-10, 10), entries(1)}},
		"unknown and made":     {"", []step{pay.unknown(), audit(-10, 10), entries(1)}},
		"unknown and not made": {"", []step{pay.unknown(), audit(0, 0), entries(0)}},

		"half is seen":       {"a total of", []step{pay, audit(-10, 0), audit(-10, 10), entries(1)}},
		"overdrawn":          {"negative", []step{audit(-opening-1, opening+1)}},
		"not yet visible":    {"just been acknowledged", []step{pay, get(0), audit(-10, 10), entries(1)}},
		"lost":               {"ledger 0 times", []step{pay, audit(0, 0), entries(0)}},
		"made twice":         {"ledger 2 times", []step{pay.unknown(), audit(-20, 20), entries(2)}},
		"refused and made":   {"ledger 1 times", []step{pay.ends(history.Rejected), audit(-10, 10), entries(1)}},
		"only in the ledger": {"the ledger gives it", []step{pay, audit(0, 0), entries(1)}},
		"never asked for":    {"nobody asked", []step{audit(0, 0), entries(1)}},
		"a visit is lost":    {"both returned", []step{increment(1), increment(1)}},
	}.run(t, checkBank)
}

func TestTheRotaCheck(t *testing.T) {
	bothAway := step{Kind: kindToggle, Result: 2}
	verdicts{
		"one away":               {"", []step{{Kind: kindToggle, Result: 1}}},
		"seen but not committed": {"", []step{bothAway.ends(history.Failed)}},
		"both away":              {"write skew", []step{bothAway}},
	}.run(t, checkRota)
}

func TestGravesCheck(t *testing.T) {
	write := func(value int64) step { return step{Kind: kindWrite, Rows: map[string]int64{"0": value}} }
	find := func(value int64) step { return step{Kind: kindQuery, Rows: map[string]int64{"0": value}} }
	verdicts{
		"a write that timed out lands late":      {"", []step{write(1), write(2).unknown(), find(1), find(2)}},
		"a deleted row returns":                  {"found 1", []step{write(1), write(0), find(0), find(1)}},
		"a write that timed out undoes a delete": {"found 1", []step{write(1).unknown(), write(0), find(1)}},
		"an acknowledged write is lost":          {"found 0", []step{write(1), find(0)}},
		"a read goes back":                       {"found 1", []step{write(1), write(2).unknown(), find(2), find(1)}},
		"a refused write shows":                  {"found 1", []step{write(1).failed(), find(1)}},
	}.run(t, checkGraves)
}
