// Package statement gathers what tables have consumed and what they store, prices it, and lays it out.
package statement

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/cmd/henge/internal/prices"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// maxLines bounds the memory of a statement.
const maxLines = 500_000

// Statement is also its own JSON. Its money is nil without a price list.
type Statement struct {
	// Since and Until are empty where there is no bound.
	Since    string    `json:"since,omitempty"`
	Until    string    `json:"until,omitempty"`
	Currency string    `json:"currency,omitempty"`
	Usage    []Usage   `json:"usage"`
	Storage  []Storage `json:"storage"`
	Total    struct {
		Units
		Size
	} `json:"total"`
}

// Usage is an entry of the ledger.
type Usage struct {
	// Start is empty in a total over the whole time.
	Start     string `json:"start,omitempty"`
	Keyspace  string `json:"keyspace"`
	Table     string `json:"table"`
	Index     string `json:"index,omitempty"`
	Principal string `json:"principal"`
	Units
}

// Units is what requests consumed.
type Units struct {
	Read      float64       `json:"read_units"`
	Write     float64       `json:"write_units"`
	Requests  uint64        `json:"requests"`
	Throttled uint64        `json:"throttled"`
	Cost      *prices.Money `json:"cost,omitempty"`
}

// Storage is a table's size now.
type Storage struct {
	Keyspace string `json:"keyspace"`
	Table    string `json:"table"`
	Size
}

// Size has a cost of its own, since the ledger does not know how large a table was in the past.
type Size struct {
	Bytes        uint64        `json:"stored_bytes"`
	IndexBytes   uint64        `json:"index_bytes,omitempty"`
	CostPerMonth *prices.Money `json:"cost_per_month,omitempty"`
}

// Gather reads every page of the ledger's answer, and the sizes of the same tables. list may be nil.
func Gather(ctx context.Context, service hengev1.CapacityServiceClient, request *hengev1.UsageRequest, list *prices.List) (*Statement, error) {
	s := &Statement{Usage: []Usage{}, Storage: []Storage{}}
	if err := s.readLedger(ctx, service, proto.CloneOf(request)); err != nil {
		return nil, err
	}
	sizes, err := service.StoredBytes(ctx, &hengev1.StoredBytesRequest{Keyspace: request.GetKeyspace(), Table: request.GetTable()})
	if dropped := len(s.Usage) > 0 && fault.Is(err, fault.TableNotFound, fault.KeyspaceNotFound); err != nil && !dropped {
		return nil, err
	}
	for _, size := range sizes.GetTables() {
		s.Storage = append(s.Storage, Storage{size.GetKeyspace(), size.GetTable(), Size{Bytes: size.GetBytes(), IndexBytes: size.GetIndexBytes()}})
		s.Total.IndexBytes += size.GetIndexBytes()
		s.Total.Bytes += size.GetBytes()
	}
	if list != nil {
		s.price(list)
	}
	return s, nil
}

func (s *Statement) readLedger(ctx context.Context, service hengev1.CapacityServiceClient, rest *hengev1.UsageRequest) error {
	for more := true; more; more = rest.GetPageToken() != "" {
		page, err := service.Usage(ctx, rest)
		if err != nil {
			return err
		}
		for _, entry := range page.GetEntries() {
			s.add(entry)
		}
		if len(s.Usage) > maxLines {
			return errors.New("there are too many entries to show; name a table, or use a later --since or a longer --by")
		}
		s.Since, s.Until, rest.PageToken = formatMoment(page.GetSince()), formatMoment(page.GetUntil()), page.GetNextPageToken()
	}
	slices.SortFunc(s.Usage, func(a, b Usage) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Keyspace, b.Keyspace), cmp.Compare(a.Table, b.Table),
			cmp.Compare(a.Index, b.Index), cmp.Compare(a.Principal, b.Principal))
	})
	return nil
}

func (s *Statement) add(entry *hengev1.UsageEntry) {
	c := entry.GetConsumed()
	s.Usage = append(s.Usage, Usage{
		formatMoment(entry.GetStart()), c.GetKeyspace(), c.GetTable(), c.GetIndex(), entry.GetPrincipal(),
		Units{Read: c.GetReadUnits(), Write: c.GetWriteUnits(), Requests: entry.GetRequests(), Throttled: entry.GetThrottled()},
	})
	s.Total.Read += c.GetReadUnits()
	s.Total.Write += c.GetWriteUnits()
	s.Total.Requests += entry.GetRequests()
	s.Total.Throttled += entry.GetThrottled()
}

// price needs no sums of money: nothing is rounded, so the price of a total is the total of the prices.
func (s *Statement) price(list *prices.List) {
	s.Currency = list.Currency
	for i, usage := range s.Usage {
		s.Usage[i].Cost = new(list.OfUnits(usage.Read, usage.Write))
	}
	for i, storage := range s.Storage {
		s.Storage[i].CostPerMonth = new(list.OfStorage(storage.Bytes + storage.IndexBytes))
	}
	s.Total.Cost, s.Total.CostPerMonth = new(list.OfUnits(s.Total.Read, s.Total.Write)), new(list.OfStorage(s.Total.Bytes+s.Total.IndexBytes))
}
