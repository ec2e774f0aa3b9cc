package ring_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func TestRenamedKeyColumnsKeepTheirRowsAndIndexes(t *testing.T) {
	r := start(t, cluster.Options{Gateways: 2, Tick: quickTick})
	other := r.through(1)
	rename := func(table string, names map[string]string) error {
		_, err := r.AlterTable(t.Context(), &hengev1.AlterTableRequest{Table: table, RenameColumns: names})
		return err
	}
	refused(t, rename("t", map[string]string{"p": "id"}), fault.InvalidRequest, "not open")
	for _, mode := range []hengev1.Mode{hengev1.Mode_MODE_TUNABLE, hengev1.Mode_MODE_ORDERED} {
		name := mode.String()
		r.create(&hengev1.Table{
			Name: name, Mode: mode, Columns: declare("p int", "c int", "g text"), PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c"}},
			Indexes: []*hengev1.Index{byGroup()},
		})
		_, err := other.Put(t.Context(), &hengev1.PutRequest{Table: name, Row: grouped(1, 2, "a")})
		require.NoError(t, err)

		refused(t, rename(name, map[string]string{"g": "h"}), fault.InvalidRequest, "only a key column")
		refused(t, rename(name, map[string]string{"p": "g"}), fault.AlreadyExists, "taken")
		refused(t, rename(name, map[string]string{"p": "x", "c": "x"}), fault.AlreadyExists, "twice")
		require.NoError(t, rename(name, map[string]string{"p": "id", "c": "seq"}))
		want := []string{"g=a id=1 seq=2"}
		require.Equal(t, want, other.query(&hengev1.QueryRequest{Table: name, Key: columns{"id": number(1)}}))
		require.Equal(t, want, other.query(&hengev1.QueryRequest{Table: name, Index: "by_g", Key: columns{"g": text("a")}}))

		require.NoError(t, r.tryIndex(name, &hengev1.Index{Name: "by_seq", PartitionKey: indexKeys("seq")}))
		refused(t, rename(name, map[string]string{"seq": "c"}), fault.InvalidRequest, "index by_seq")
	}
}

func TestANewDefaultTTLIsForLaterWritesOnEveryGateway(t *testing.T) {
	r := start(t, cluster.Options{Gateways: 2})
	other, seconds := r.through(1), uint32(3600)
	other.put(all, key(1))
	r.configure(&hengev1.AlterTableRequest{DefaultTtlSeconds: &seconds})
	other.put(all, key(2))
	seconds = 0
	r.configure(&hengev1.AlterTableRequest{DefaultTtlSeconds: &seconds})
	other.put(all, key(3))
	r.Advance(2 * time.Hour)
	require.Equal(t, []string{"c=1 p=1", "c=3 p=1"}, r.everything(all))

	seconds = 1 << 31
	_, err := r.AlterTable(t.Context(), &hengev1.AlterTableRequest{Table: "t", DefaultTtlSeconds: &seconds})
	refused(t, err, fault.LimitExceeded, "20 years")
}

func TestAKeyspaceKeepsItsOptionsAndUserTypes(t *testing.T) {
	r := start(t, cluster.Options{})
	_, err := r.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "k", RangeCount: 1, Options: map[string]string{"a": "1", "b": "2"}})
	require.NoError(t, err)
	const address = "type address<street text, zip int>"
	r.create(&hengev1.Table{Keyspace: "k", Name: "first", Columns: declare("p int", "home "+address), PartitionKey: []string{"p"}})
	second, err := r.CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Keyspace: "k", Name: "second", Columns: declare("p int", "home frozen<type address<other blob>>"), PartitionKey: []string{"p"},
	}})
	require.NoError(t, err)
	require.Equal(t, "frozen<"+address+">", second.Table.Columns[1].Type)
	require.Equal(t, hengev1.Mode_MODE_ORDERED, second.Table.Mode)

	altered, err := r.AlterKeyspace(t.Context(), &hengev1.AlterKeyspaceRequest{Name: "k", DefaultMode: hengev1.Mode_MODE_TUNABLE, SetOptions: map[string]string{"a": "", "c": "3"}})
	require.NoError(t, err)
	require.Equal(t, map[string]string{"b": "2", "c": "3"}, altered.Keyspace.Options)
	require.Equal(t, []string{address}, altered.Keyspace.Types)
	require.Equal(t, hengev1.Mode_MODE_TUNABLE, altered.Keyspace.DefaultMode)
}

func TestAnIndexInScanOrderThatKeepsEmptyKeys(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	for p := range 6 {
		r.put(quorum, grouped(p, 2, ""), grouped(p, 1, ""))
	}
	r.index("t", &hengev1.Index{Name: "by_g", PartitionKey: indexKeys("g text"), InScanOrder: true, KeepsEmpty: true})
	for p := range 6 {
		r.put(quorum, grouped(p+6, 1, ""))
	}
	request := inGroup("")
	request.PageSize, request.Columns = 5, []string{"p", "c", "g"}
	require.Equal(t, r.everything(quorum), r.query(request))
	refused(t, r.tryIndex("t", &hengev1.Index{Name: "local", Kind: localIndex, SortKey: indexKeys("g text"), InScanOrder: true}), fault.InvalidRequest, "only a global index")
}
