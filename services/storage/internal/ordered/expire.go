package ordered

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
)

// expire rewrites rows without the cells that have expired. No reader can tell, so it needs no lock.
func (l *leader) expire(r *request, expire *clusterv1.Expire) {
	if err := l.term.Backlog(); err != nil {
		r.fail(err)
		return
	}
	now, _ := l.term.Now()
	var mutations []*clusterv1.Mutation
	for _, key := range expire.Keys {
		mutation, err := l.withoutDead(key, now)
		if err != nil {
			r.fail(err)
			return
		}
		if mutation != nil {
			mutations = append(mutations, mutation)
		}
	}
	l.term.Propose(mutations, r.fail)
}

func (l *leader) withoutDead(key []byte, now int64) (*clusterv1.Mutation, error) {
	id, _, _ := keys.Locate(key)
	table := l.Catalog.Current().Table(id)
	if table == nil || !table.Ordered() {
		return nil, nil
	}
	stored, err := l.get(key)
	if err != nil || len(stored) == 0 {
		return nil, err
	}
	row, err := record.Decode(stored)
	had := len(row.Cells)
	switch row.Cells = row.Live(0, now); {
	case err != nil || len(row.Cells) == had:
		return nil, err
	case len(row.Cells) == 0:
		return &clusterv1.Mutation{Key: key}, nil
	default:
		return &clusterv1.Mutation{Key: key, Record: row.Encode()}, nil
	}
}
