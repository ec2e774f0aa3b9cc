package api

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// longestSpan is what the ledger surely has minutes of.
const longestSpan = 24 * time.Hour

func status(ctx context.Context, c *Call, _ struct{}) (json.RawMessage, error) {
	return asJSON(c.DB.Status(ctx))
}

func hotKeys(ctx context.Context, c *Call, in named) (json.RawMessage, error) {
	return asJSON(c.DB.Capacity().HotKeys(ctx, &hengev1.HotKeysRequest{Keyspace: in.Keyspace, Table: in.Table}))
}

type activityQuery struct {
	named
	// Minutes asks for so many from the ledger, in place of the latest seconds.
	Minutes int64
}

// series has totals for steps of some seconds. A step in which nothing happened is left out.
type series struct {
	Since  int64   `json:"since"`
	Until  int64   `json:"until"`
	Step   int64   `json:"step"`
	Points []point `json:"points"`
}

type point struct {
	Time       int64   `json:"time"`
	ReadUnits  float64 `json:"readUnits"`
	WriteUnits float64 `json:"writeUnits"`
	Throttled  uint64  `json:"throttled"`
	Requests   uint64  `json:"requests"`
	Failures   uint64  `json:"failures"`
	P50Micros  uint32  `json:"p50Micros"`
	P99Micros  uint32  `json:"p99Micros"`
}

func activity(ctx context.Context, c *Call, in activityQuery) (series, error) {
	if in.Minutes > 0 {
		return ledger(ctx, c, in)
	}
	recent, err := c.DB.Capacity().Activity(ctx, &hengev1.ActivityRequest{Keyspace: in.Keyspace, Table: in.Table})
	out := series{Since: recent.GetSince(), Until: recent.GetUntil(), Step: 1, Points: []point{}}
	for _, s := range recent.GetSeconds() {
		out.Points = append(out.Points, point{s.Time, s.ReadUnits, s.WriteUnits, s.Throttled, s.Requests, s.Failures, s.P50Micros, s.P99Micros})
	}
	return out, err
}

// ledger adds up all indexes and users, in the minutes that have ended.
func ledger(ctx context.Context, c *Call, in activityQuery) (series, error) {
	until := time.Now().Truncate(time.Minute).Unix()
	out := series{Since: until - 60*min(in.Minutes, int64(longestSpan.Minutes())), Until: until, Step: 60, Points: []point{}}
	request := &hengev1.UsageRequest{Keyspace: in.Keyspace, Table: in.Table, Since: out.Since, Until: until, Period: hengev1.Period_PERIOD_MINUTE}
	minutes := map[int64]point{}
	for more := true; more; more = request.PageToken != "" {
		page, err := c.DB.Capacity().Usage(ctx, request)
		if err != nil {
			return out, err
		}
		for _, entry := range page.GetEntries() {
			p := minutes[entry.Start]
			p.Time, p.Throttled = entry.Start, p.Throttled+entry.Throttled
			p.ReadUnits, p.WriteUnits = p.ReadUnits+entry.GetConsumed().GetReadUnits(), p.WriteUnits+entry.GetConsumed().GetWriteUnits()
			minutes[entry.Start] = p
		}
		request.PageToken = page.GetNextPageToken()
	}
	for _, start := range slices.Sorted(maps.Keys(minutes)) {
		out.Points = append(out.Points, minutes[start])
	}
	return out, nil
}

// limit is a budget that a table's requests draw on.
type limit struct {
	// Of is "table", "index" or "keyspace".
	Of     string          `json:"of"`
	Name   string          `json:"name"`
	Status json.RawMessage `json:"status"`
}

// limitsOf has the table's own first.
func limitsOf(ctx context.Context, c *Call, in named) (limits []limit, _ error) {
	table, err := in.describe(ctx, c)
	if err != nil {
		return nil, err
	}
	add := func(of, name string, request *hengev1.DescribeCapacityRequest) {
		if request.Keyspace = table.GetKeyspace(); err == nil {
			var described json.RawMessage
			described, err = asJSON(c.DB.Capacity().DescribeCapacity(ctx, request))
			limits = append(limits, limit{of, name, described})
		}
	}
	add("table", in.Table, &hengev1.DescribeCapacityRequest{Table: in.Table})
	for _, index := range table.GetIndexes() {
		if index.GetCapacity().GetMode() != nil {
			add("index", index.GetName(), &hengev1.DescribeCapacityRequest{Table: in.Table, Index: index.GetName()})
		}
	}
	add("keyspace", table.GetKeyspace(), &hengev1.DescribeCapacityRequest{})
	return limits, err
}
