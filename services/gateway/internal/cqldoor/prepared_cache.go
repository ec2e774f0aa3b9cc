package cqldoor

import (
	"container/list"
	"errors"
	"sync"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

const cacheBytes, maxPreparedBytes = 64 << 20, 16 << 20

// preparedCache evicts the oldest statement that has not been used since it was last looked at. It never turns a new one
// away, as a cache that goes by frequency would: the driver would prepare it again and again.
type preparedCache struct {
	mu    sync.RWMutex
	byKey map[preparedKey]*list.Element
	order list.List
	bytes int64
}

func newPreparedCache() *preparedCache { return &preparedCache{byKey: map[preparedKey]*list.Element{}} }

// get returns nil for an id that it does not have.
func (c *preparedCache) get(user string, id []byte) *prepared {
	if len(id) != len(preparedID{}) {
		return nil
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	element := c.byKey[preparedKey{user, preparedID(id)}]
	if element == nil {
		return nil
	}
	p := element.Value.(*prepared)
	if !p.used.Load() {
		p.used.Store(true)
	}
	return p
}

// put replaces any of the same user and id.
func (c *preparedCache) put(p *prepared) error {
	if p.weight > maxPreparedBytes {
		return refusal.Invalid("Prepared statement of size %d bytes is larger than allowed maximum of %d bytes; bind its values to markers", p.weight, maxPreparedBytes)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.byKey[p.preparedKey]; old != nil {
		c.remove(old)
	}
	for c.bytes+p.weight > cacheBytes {
		if oldest := c.order.Front(); oldest.Value.(*prepared).used.Swap(false) {
			c.order.MoveToBack(oldest)
		} else {
			c.remove(oldest)
		}
	}
	c.byKey[p.preparedKey], c.bytes = c.order.PushBack(p), c.bytes+p.weight
	return nil
}

func (c *preparedCache) remove(element *list.Element) {
	p := c.order.Remove(element).(*prepared)
	delete(c.byKey, p.preparedKey)
	c.bytes -= p.weight
}

// forgetIfStale returns the error to answer with. If that asks for any of the statements to be prepared again, all must be.
func (c *preparedCache) forgetIfStale(err error, statements ...*prepared) error {
	if refused, ok := errors.AsType[*refusal.Error](err); !ok || refused.Code != refusal.Unprepared || len(statements) == 0 {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range statements {
		if element := c.byKey[p.preparedKey]; element != nil && element.Value == p {
			c.remove(element)
		}
	}
	return unprepared(statements[0].id[:])
}

func (c *preparedCache) size() int64 {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.bytes
}
