package admin

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
)

const (
	measureWidth    = 8
	measurePatience = 5 * time.Second
	// The tables share sampledBytes of reading, within these bounds for each in each stretch, unless more is asked for.
	sampledBytes, minSampleBytes, maxSampleBytes = 32 << 20, 512, 1 << 20
)

// stretch is adjacent ranges that the same nodes serve, and which are measured as one.
type stretch struct {
	keyspace              *clusterv1.Keyspace
	firstToken, lastToken int64
	nodes                 []uint64
}

// StoredBytes returns about how large one copy of each table is, and of its indexes.
func (a *Admin) StoredBytes(ctx context.Context, request *hengev1.StoredBytesRequest) (_ *hengev1.StoredBytesResponse, err error) {
	ctx, span := a.Env.StartSpan(ctx, "router.stored_bytes")
	defer func() { span.End(err) }()
	snapshot := a.Latest(ctx)
	tables, err := snapshot.TablesIn(request.Keyspace, request.Table)
	if err != nil {
		return nil, err
	}
	// totals has the figure that each table or index counts toward.
	response, byKeyspace, totals := &hengev1.StoredBytesResponse{}, map[uint64][]uint64{}, map[uint64]*uint64{}
	for _, table := range tables {
		if name := table.Definition.Keyspace; name != schema.SystemKeyspace || request.Keyspace == name {
			size := &hengev1.TableSize{Keyspace: name, Table: table.Definition.Name}
			response.Tables = append(response.Tables, size)
			totals[table.Id], byKeyspace[table.KeyspaceId] = &size.Bytes, append(byKeyspace[table.KeyspaceId], table.Id)
			for _, ix := range table.Indexes {
				// A tunable table's indexes are not filed by token, so they cannot be measured by range.
				if ix.Entries != nil {
					totals[ix.Id], byKeyspace[table.KeyspaceId] = &size.IndexBytes, append(byKeyspace[table.KeyspaceId], ix.Id)
				}
			}
		}
	}
	slices.SortFunc(response.Tables, func(a, b *hengev1.TableSize) int {
		return cmp.Or(cmp.Compare(a.Keyspace, b.Keyspace), cmp.Compare(a.Table, b.Table))
	})

	sizes, err := a.measureAll(ctx, snapshot, byKeyspace, &clusterv1.Measure{FirstToken: math.MinInt64, LastToken: math.MaxInt64})
	for id, size := range sizes {
		*totals[id] += size.Bytes
	}
	return response, err
}

// Measure returns the size of one copy of each table, between two tokens.
func (a *Admin) Measure(ctx context.Context, request *clusterv1.Measure) ([]*clusterv1.Size, error) {
	snapshot := a.Cache.Current()
	keyspace, _, _ := keys.SplitTableID(request.Tables[0])
	if snapshot.Keyspace(keyspace) == nil {
		return nil, catalog.ErrStale
	}
	byID, err := a.measureAll(ctx, snapshot, map[uint64][]uint64{keyspace: request.Tables}, request)
	sizes := make([]*clusterv1.Size, len(request.Tables))
	for i, id := range request.Tables {
		sizes[i] = byID[id]
	}
	return sizes, err
}

// measureAll takes its tokens, and any larger sample, from asked.
func (a *Admin) measureAll(ctx context.Context, snapshot *catalog.Snapshot, byKeyspace map[uint64][]uint64, asked *clusterv1.Measure) (map[uint64]*clusterv1.Size, error) {
	var stretches []stretch
	samples, totals := 0, map[uint64]*clusterv1.Size{}
	for keyspace, ids := range byKeyspace {
		for _, s := range stretchesOf(snapshot, snapshot.Keyspace(keyspace)) {
			if s.firstToken, s.lastToken = max(s.firstToken, asked.FirstToken), min(s.lastToken, asked.LastToken); s.firstToken <= s.lastToken {
				stretches, samples = append(stretches, s), samples+len(ids)
			}
		}
		for _, id := range ids {
			totals[id] = &clusterv1.Size{}
		}
	}
	var mu sync.Mutex
	measuring, ctx := errgroup.WithContext(ctx)
	measuring.SetLimit(measureWidth)
	for _, s := range stretches {
		measuring.Go(func() error {
			ids := byKeyspace[s.keyspace.Id]
			sizes, err := a.measure(ctx, snapshot, s, ids, min(max(sampledBytes/samples, minSampleBytes), max(maxSampleBytes, int(asked.SampleBytes))))
			mu.Lock()
			defer mu.Unlock()
			for i, size := range sizes {
				total := totals[ids[i]]
				total.Bytes, total.Rows, total.Partitions = total.Bytes+size.Bytes, total.Rows+size.Rows, total.Partitions+size.Partitions
			}
			return err
		})
	}
	return totals, measuring.Wait()
}

func stretchesOf(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace) (stretches []stretch) {
	for _, r := range snapshot.TokenMap(keyspace.Id) {
		var nodes []uint64
		for _, replica := range r.Replicas {
			if descriptor.Readable(r, replica) {
				nodes = append(nodes, replica.NodeId)
			}
		}
		slices.Sort(nodes)
		if last := len(stretches) - 1; last >= 0 && slices.Equal(stretches[last].nodes, nodes) {
			stretches[last].lastToken = r.LastToken
		} else {
			stretches = append(stretches, stretch{keyspace, r.FirstToken, r.LastToken, nodes})
		}
	}
	return stretches
}

// measure takes the largest that any replica has of each table, so one that is down or behind lowers nothing.
func (a *Admin) measure(ctx context.Context, snapshot *catalog.Snapshot, s stretch, tables []uint64, sampleBytes int) ([]*clusterv1.Size, error) {
	ctx, cancel := context.WithTimeout(ctx, measurePatience)
	defer cancel()
	measure := &clusterv1.Measure{Tables: tables, FirstToken: s.firstToken, LastToken: s.lastToken, SampleBytes: uint32(sampleBytes)}
	answers := make([][]*clusterv1.Size, len(s.nodes))
	var asking sync.WaitGroup
	for i, node := range s.nodes {
		asking.Go(func() {
			response, _ := link.Call(ctx, a.Nodes.Get(snapshot.Endpoint(node), link.Quick), &clusterv1.Request{Kind: &clusterv1.Request_Measure{Measure: measure}})
			answers[i] = response.GetSizes()
		})
	}
	asking.Wait()
	if answers = slices.DeleteFunc(answers, func(sizes []*clusterv1.Size) bool { return len(sizes) != len(tables) }); len(answers) == 0 {
		return nil, fault.New(fault.NotEnoughReplicas, "no replica of a range of keyspace %s answers, so the size of its tables is unknown; check `henge status`, or name another keyspace", s.keyspace.Name)
	}
	largest := answers[0]
	for _, sizes := range answers[1:] {
		for i, size := range sizes {
			largest[i] = &clusterv1.Size{
				Bytes: max(largest[i].Bytes, size.Bytes), Rows: max(largest[i].Rows, size.Rows), Partitions: max(largest[i].Partitions, size.Partitions),
			}
		}
	}
	return largest, nil
}
