package workloads

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/test/chaos/history"
	"github.com/hengedb/henge/test/cluster"
)

// replay rebuilds a table from its stream. One worker uses it at a time.
type replay struct {
	cursor string
	// rows is by key, and times by partition.
	rows  map[string]string
	times map[string]int64
	// changes counts by key, so that two replays can be compared.
	changes map[string]int
	broken  error
}

// show writes some of a row's columns, or all.
func show(row *hengev1.Row, columns ...string) (shown string) {
	for _, name := range slices.Sorted(maps.Keys(row.GetColumns())) {
		if v, _ := value.FromProto(row.Columns[name]); len(columns) == 0 || slices.Contains(columns, name) {
			shown += fmt.Sprintf("%s=%s ", name, v)
		}
	}
	return shown
}

// apply finds a gap, a repeat or a reordering by a change that does not begin where the last one ended.
func (r *replay) apply(change *hengev1.RowChange) {
	if r.rows == nil {
		r.rows, r.times, r.changes = map[string]string{}, map[string]int64{}, map[string]int{}
	}
	key, partition := show(change.Key), show(change.Key, "shelf")
	if r.broken == nil && (r.rows[key] != show(change.Old) || change.Time <= r.times[partition]) {
		r.broken = fmt.Errorf("the stream had left %s as {%s} at %d, and then has %v", key, r.rows[key], r.times[partition], change)
	}
	if r.rows[key], r.times[partition], r.changes[key] = show(change.New), change.Time, r.changes[key]+1; change.New == nil {
		delete(r.rows, key)
	}
}

// read goes on from the cursor until ctx ends, or enough says so.
func (r *replay) read(ctx context.Context, w *Worker, enough func(*hengev1.TailResponse) bool) error {
	request := &hengev1.TailRequest{Table: "stock", From: &hengev1.TailRequest_Oldest{Oldest: true}}
	if r.cursor != "" {
		request.From = &hengev1.TailRequest_Cursor{Cursor: r.cursor}
	}
	for message, err := range w.Client.Tail(ctx, request) {
		if err != nil {
			return err
		}
		for _, change := range message.Changes {
			r.apply(change)
		}
		if r.cursor = message.Cursor; enough(message) {
			break
		}
	}
	return nil
}

func (s *stock) follow(w *Worker) {
	w.do(history.Op{Kind: kindTail}, func(ctx context.Context, _ *history.Op) error {
		return s.follower.read(ctx, w, func(*hengev1.TailResponse) bool { return w.Random.IntN(10) == 0 })
	})
}

// settle compares the table with its indexes and its stream, once what is due to expire has.
func (s *stock) settle(w *Worker) error {
	if err := w.must(history.Op{Kind: kindStock}, func(ctx context.Context, _ *history.Op) error { return addLateView(ctx, w) }); err != nil {
		return err
	}
	var fresh replay
	ctx, cancel := context.WithTimeout(context.Background(), cluster.Patience)
	defer cancel()
	for err := s.compare(ctx, w, &fresh); err != nil; {
		time.Sleep(10 * w.Tick)
		again := s.compare(ctx, w, &fresh)
		if again != nil && ctx.Err() != nil || fresh.broken != nil || s.follower.broken != nil {
			return cmp.Or(s.follower.broken, fresh.broken, err)
		}
		err = again
	}
	return cmp.Or(s.follower.broken, fresh.broken)
}

func (s *stock) compare(ctx context.Context, w *Worker, fresh *replay) error {
	rows, err := scanStock(ctx, w, "")
	if err != nil {
		return err
	}
	table := map[string]string{}
	for _, row := range rows {
		table[show(row, "shelf", "slot")] = show(row)
	}
	for _, r := range []*replay{fresh, &s.follower} {
		if err := r.read(ctx, w, (*hengev1.TailResponse).GetCaughtUp); err != nil {
			return err
		}
		if rebuilt, stored := slices.Collect(maps.Values(r.rows)), slices.Collect(maps.Values(table)); !maps.Equal(table, r.rows) {
			return fmt.Errorf("the stream rebuilds %q where the table has %q", without(rebuilt, stored), without(stored, rebuilt))
		}
	}
	if !maps.Equal(fresh.changes, s.follower.changes) {
		return fmt.Errorf("the stream has %v changes, and its follower saw %v", fresh.changes, s.follower.changes)
	}
	for index, want := range entriesOf(rows) {
		entries, err := scanStock(ctx, w, index)
		if err != nil {
			return err
		}
		got := []string{}
		for _, entry := range entries {
			got = append(got, show(entry))
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			return fmt.Errorf("index %s has %q where its table calls for %q", index, without(got, want), without(want, got))
		}
	}
	return nil
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(one string) bool { return slices.Contains(some, one) })
}

func scanStock(ctx context.Context, w *Worker, index string) (rows []*hengev1.Row, _ error) {
	for row, err := range w.Client.Scan(ctx, &hengev1.ScanRequest{Table: "stock", Index: index}) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// entriesOf works out each index from the table, with none of Henge's code.
func entriesOf(rows []*hengev1.Row) map[string][]string {
	entries := map[string][]string{"by_colour": nil, "by_size": nil, "by_tag": nil, "large": nil}
	add := func(index, entry string, belongs bool) {
		if belongs {
			entries[index] = append(entries[index], entry)
		}
	}
	for _, row := range rows {
		colour, size := row.Columns["colour"], row.Columns["size"]
		add("by_colour", show(row), colour != nil && size != nil)
		add("by_size", show(row, "shelf", "slot", "size"), size != nil)
		add("large", show(row), size.GetBigint() >= leastLate)
		for _, tag := range row.Columns["tags"].GetSet().GetValues() {
			add("by_tag", show(row, "shelf", "slot", "value")+fmt.Sprintf("values(tags)=%d ", tag.GetBigint()), true)
		}
	}
	return entries
}
