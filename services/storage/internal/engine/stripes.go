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

// Stripes are always taken in order, so their holders cannot deadlock.
func (s *stripes) shared(set stripeSet, write func() error) error {
	s.each(set, (*sync.RWMutex).RLock)
	defer s.each(set, (*sync.RWMutex).RUnlock)
	return write()
}

func (s *stripes) exclusive(key []byte, rewrite func() error) error {
	return s.alone(stripeOf(key), rewrite)
}

func (s *stripes) alone(set stripeSet, rewrite func() error) error {
	s.each(set, (*sync.RWMutex).Lock)
	defer s.each(set, (*sync.RWMutex).Unlock)
	return rewrite()
}

func (s *stripes) each(set stripeSet, do func(*sync.RWMutex)) {
	for ; set != 0; set &= set - 1 {
		do(&s[bits.TrailingZeros64(uint64(set))])
	}
}
