package balancer

import (
	"encoding/binary"

	"github.com/hengedb/henge/pkg/link"
)

// Owner returns the link to the instance that looks after an id, among those that are up. Everyone who
// reaches the same instances picks the same one.
func (b *Balancer) Owner(id uint64) (link.Link, error) {
	var owner link.Link
	var best uint64
	key := binary.BigEndian.AppendUint64(nil, id)
	for _, instance := range *b.endpoints.Load() {
		if to, claim := b.links.Get(instance.Endpoint, link.Quick), instance.Claim(key); to.Up() && claim >= best {
			owner, best = to, claim
		}
	}
	if owner == nil {
		return nil, b.errNone
	}
	return owner, nil
}

// All returns the links to the instances that are up, of which there is at least one.
func (b *Balancer) All() (links []link.Link, err error) {
	for _, instance := range *b.endpoints.Load() {
		if to := b.links.Get(instance.Endpoint, link.Quick); to.Up() {
			links = append(links, to)
		}
	}
	if len(links) == 0 {
		return nil, b.errNone
	}
	return links, nil
}
