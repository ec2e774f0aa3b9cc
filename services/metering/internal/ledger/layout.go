package ledger

import (
	"cmp"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// These are stored formats, which docs/usage.md describes.
var (
	// usageTable has a partition for each bucket of time, so a read touches only the times that it asks
	// for. Within one, an account's rows lie together, so it touches only the tables that it asks for.
	usageTable = define("usage", []string{"period text", "bucket timestamp"},
		[]string{"keyspace_name text", "table_name text", "index_name text", "principal text", "start timestamp"},
		"read_halves bigint", "write_halves bigint", "requests bigint", "throttled bigint")
	// bucketsTable lists the buckets of days, so that a read without bounds knows where to look.
	bucketsTable = define("usage_buckets", []string{"period text"}, []string{"bucket timestamp"})
	// reportsTable has the last report that was counted of each run of a gateway. It never forgets one,
	// since nothing bounds how late a copy can be.
	reportsTable = define("usage_reports", []string{"run blob"}, nil, "sequence bigint")

	accountColumns = [...]string{"keyspace_name", "table_name", "index_name", "principal"}
	sumColumns     = [...]string{"read_halves", "write_halves", "requests", "throttled"}
)

// define takes each column as its name and its type.
func define(name string, partition, clustering []string, others ...string) *hengev1.Table {
	table := &hengev1.Table{Keyspace: schema.SystemKeyspace, Name: name, Mode: hengev1.Mode_MODE_ORDERED}
	declare := func(column string) string {
		name, columnType, _ := strings.Cut(column, " ")
		table.Columns = append(table.Columns, &hengev1.Column{Name: name, Type: columnType})
		return name
	}
	for _, column := range partition {
		table.PartitionKey = append(table.PartitionKey, declare(column))
	}
	for _, column := range clustering {
		table.ClusteringKey = append(table.ClusteringKey, &hengev1.ClusteringColumn{Name: declare(column)})
	}
	for _, column := range others {
		declare(column)
	}
	return table
}

// account has the values of accountColumns, and sums those of sumColumns.
type (
	account [len(accountColumns)]string
	sums    [len(sumColumns)]int64
)

func accountOf(a *clusterv1.Account) account {
	return account{a.GetKeyspace(), a.GetTable(), a.GetIndex(), a.GetPrincipal()}
}

func (a account) proto() *clusterv1.Account {
	return &clusterv1.Account{Keyspace: a[0], Table: a[1], Index: a[2], Principal: a[3]}
}

// compare gives the order of their rows.
func (a account) compare(b account) int {
	return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]), cmp.Compare(a[2], b[2]), cmp.Compare(a[3], b[3]))
}

func (s sums) plus(more sums) sums {
	for i := range s {
		s[i] += more[i]
	}
	return s
}

// bucketKey returns the key of a partition of usageTable, or of a row of bucketsTable, and then as many
// of an account's names as are given.
func bucketKey(r *resolution, bucket int64, names ...string) schema.Row {
	key := schema.Row{{Name: "period", Value: text(r.name)}, {Name: "bucket", Value: timestamp(bucket)}}
	for i, name := range names {
		key = append(key, schema.Field{Name: accountColumns[i], Value: text(name)})
	}
	return key
}

// text takes any name, since a report that was refused would hold up all its gateway's later ones.
func text(name string) value.Value {
	v, _ := value.NewText(strings.ToValidUTF8(name, "\uFFFD"))
	return v
}

func bigint(n int64) value.Value {
	v, _ := value.NewInteger(value.Bigint, n) // Every int64 fits.
	return v
}

func timestamp(seconds int64) value.Value {
	v, _ := value.NewInteger(value.Timestamp, seconds*1000) // Likewise.
	return v
}

func secondsOf(timestamp value.Value) int64 { return timestamp.Integer() / 1000 }
