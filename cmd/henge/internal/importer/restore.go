package importer

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/cmd/henge/internal/indexdef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// A saved table gets its indexes, views, stream, expiry and cache after its rows. An index would refuse the
// rows that it had left out when it was built, and the import is no change that a stream's readers should see.

// extra is one of those, and the call that adds it.
type extra struct {
	title string
	add   func() (*hengev1.Table, error)
}

func withoutExtras(saved *hengev1.Table) *hengev1.Table {
	bare := proto.CloneOf(saved)
	bare.Indexes, bare.Stream, bare.Expiry, bare.Cache, bare.ViewOf = nil, nil, nil, nil, ""
	return bare
}

func extrasOf(ctx context.Context, db Database, saved, created *hengev1.Table) (extras []extra) {
	for _, index := range saved.GetIndexes() {
		// The local index of a tunable table has a partition key, which makes it a global one of an ordered table.
		if index = proto.CloneOf(index); saved.GetMode() == hengev1.Mode_MODE_TUNABLE {
			index.Kind = hengev1.IndexKind_INDEX_KIND_UNSPECIFIED
		}
		extras = append(extras, extra{indexdef.Title(index), func() (*hengev1.Table, error) {
			added, err := db.Schema().CreateIndex(ctx, &hengev1.CreateIndexRequest{Keyspace: created.GetKeyspace(), Table: created.GetName(), Index: index})
			return added.GetTable(), err
		}})
	}
	alter := func(title string, change *hengev1.AlterTableRequest) {
		if proto.Size(change) > 0 {
			change.Keyspace, change.Table = created.GetKeyspace(), created.GetName()
			extras = append(extras, extra{title, func() (*hengev1.Table, error) {
				altered, err := db.Schema().AlterTable(ctx, change)
				return altered.GetTable(), err
			}})
		}
	}
	alter("stream", &hengev1.AlterTableRequest{Stream: saved.GetStream()})
	alter("expiry", &hengev1.AlterTableRequest{Expiry: saved.GetExpiry()})
	alter("cache", &hengev1.AlterTableRequest{Cache: saved.GetCache()})
	return extras
}

// restore adds the extras to a new table, unless filling that has failed. One that the cluster refuses gets a
// note: the table may have another mode or key than it had, and a view's name may be taken.
func restore(ctx context.Context, db Database, saved *hengev1.Table, options *Options, result *Result, filling error) error {
	if saved.GetViewOf() != "" {
		options.note("the file is of a view or an index of table %.80q; the new table is an ordinary one, and does not follow that", saved.GetViewOf())
	}
	for _, next := range extrasOf(ctx, db, saved, result.Created) {
		table, err := result.Created, filling
		if err == nil {
			table, err = next.add()
		}
		switch {
		case err == nil:
			result.Created = table
		case filling == nil && fault.Is(err, fault.InvalidRequest, fault.AlreadyExists, fault.UnknownColumn, fault.LimitExceeded):
			options.note("the file's %s was left out: %v", next.title, err)
		default:
			return fmt.Errorf("%w; the table lacks its %s, so drop it before you import the file again", err, next.title)
		}
	}
	return filling
}

func noteExpiry(table *hengev1.Table, options *Options) {
	if expiry := table.GetExpiry(); expiry != nil {
		options.note("the rows of %s expire by column %.80q, so any whose time has passed is deleted within seconds", options.Table, expiry.GetColumn())
	}
}
