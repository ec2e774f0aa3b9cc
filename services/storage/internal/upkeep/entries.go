package upkeep

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/record"
)

// listEntries needs no checkpoint: the leaders of the entries' rows judge them, however old the list is.
func (r replica) listEntries(list *clusterv1.ListEntries) (*clusterv1.Upkept, error) {
	if err := r.group.Sound(); err != nil {
		return nil, err
	}
	var entries []*clusterv1.Entry
	walked, err := r.Engine.Walk(list.Span, list.Limit, func(key, stored []byte) error {
		var exact []byte
		// An entry whose record is damaged is still listed, so that it can be deleted.
		if held, err := record.Decode(stored); err == nil && len(held.ExactKey) > 0 {
			exact = record.Record{ExactKey: held.ExactKey}.Encode()
		}
		entries = append(entries, copyOf(key, exact))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &clusterv1.Upkept{Stop: walked.Stop, Cost: costOf(walked), Rows: entries}, r.vouch(list.Span.Start)
}
