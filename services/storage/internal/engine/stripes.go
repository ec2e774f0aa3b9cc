package engine

import (
	"math/bits"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// stripes keeps a rewrite of a row from losing a write that lands between its read and its set.
// Writers share a key's stripe, and a rewrite holds it alone.
type stripes [64]sync.RWMutex

// stripeSet has a bit for each stripe.
type stripeSet uint64

const allStripes = ^stripeSet(0)

func stripeOf(key []byte) stripeSet { return 1 << (xxhash.Sum64(key) % 64) }

// shared takes stripes in order, and exclusive takes only one, so they cannot deadlock.
func (s *stripes) shared(set stripeSet, write func() error) error {
	s.each(set, (*sync.RWMutex).RLock)
	defer s.each(set, (*sync.RWMutex).RUnlock)
	return write()
}

func (s *stripes) exclusive(key []byte, rewrite func() error) error {
	s.each(stripeOf(key), (*sync.RWMutex).Lock)
	defer s.each(stripeOf(key), (*sync.RWMutex).Unlock)
	return rewrite()
}

func (s *stripes) each(set stripeSet, do func(*sync.RWMutex)) {
	for ; set != 0; set &= set - 1 {
		do(&s[bits.TrailingZeros64(uint64(set))])
	}
}
