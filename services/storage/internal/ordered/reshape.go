package ordered

import (
	"cmp"
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

var errClosing = fault.New(fault.InvalidRequest, "the range's keyspace is being dropped, so it does not split")

// reshape logs the next descriptor.
func (l *leader) reshape(r *request, reshape *clusterv1.Reshape) {
	held := l.term.Under.Range
	switch {
	case reshape.Range.GetId() != held.Id || reshape.Range.Epoch != held.Epoch+1:
		r.refuse(held)
		return
	case reshape.Upper != nil && l.closedBefore != 0 && !l.hasTables():
		r.fail(errClosing)
		return
	}
	next, upper := proto.CloneOf(reshape.Range), proto.CloneOf(reshape.Upper)
	ranges := slices.DeleteFunc([]*clusterv1.Range{next, upper}, func(r *clusterv1.Range) bool { return r == nil })
	for _, part := range ranges {
		part.Fence, part.FencedBefore = held.Fence, held.FencedBefore
	}
	var bequest []*clusterv1.Mutation
	if upper != nil {
		bequest = l.bequeath(upper.FirstToken)
	}
	l.term.Reshape(next, upper, bequest, func(err error) { r.answer(&clusterv1.Response{Ranges: ranges}, err) })
}

// fencing is a Fence that waits for the conditional writes from before it. Each is written again until
// it is on a quorum, by a later leader too, and under a new fence that could undo a delete.
type fencing struct {
	*request
	// before is the range's time when it came.
	before int64
}

func (l *leader) fence(r *request, fence *clusterv1.Fence) {
	if held := l.term.Under; fence.Epoch != held.Epoch || fence.Fence != held.Fence || held.Phase != descriptor.Steady {
		r.refuse(held.Range)
		return
	}
	now, _ := l.term.Now()
	l.term.Propose(nil, func(err error) {
		if err != nil {
			r.fail(err)
		} else {
			l.fencing = append(l.fencing, fencing{r, now})
		}
	})
}

// advanceFence is called at each tick.
func (l *leader) advanceFence() {
	l.fencing = slices.DeleteFunc(l.fencing, func(f fencing) bool {
		waiting := false
		err := load(l, keys.Unsettled, func(key []byte, _ *clusterv1.Apply) {
			waiting = waiting || int64(binary.BigEndian.Uint64(key[len(key)-8:])) < f.before
		})
		if err = cmp.Or(err, f.ctx.Err()); err != nil {
			f.fail(fault.From(err))
		} else if !waiting {
			next := proto.CloneOf(l.term.Under.Range)
			clock, _ := l.term.Clock()
			next.Fence, next.FencedBefore = next.Fence+1, max(next.FencedBefore, max(clock, 0)-l.PurgeDelay.Microseconds())
			l.term.Reshape(next, nil, nil, func(err error) { f.answer(&clusterv1.Response{Ranges: []*clusterv1.Range{next}}, err) })
		}
		return err != nil || !waiting
	})
}
