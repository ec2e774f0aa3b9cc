package console_test

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/cluster"
)

func (s *site) createTable(name string, mode hengev1.Mode, columns string, indexes ...*hengev1.Index) {
	table := &hengev1.Table{Name: name, Mode: mode, Open: true, PartitionKey: []string{"id"}, Indexes: indexes}
	for column := range strings.FieldsSeq("id:text " + columns) {
		name, kind, _ := strings.Cut(column, ":")
		table.Columns = append(table.Columns, &hengev1.Column{Name: name, Type: kind})
	}
	_, err := s.db.Schema().CreateTable(s.t.Context(), &hengev1.CreateTableRequest{Table: table})
	require.NoError(s.t, err)
}

func byID(id string) client.Columns { return client.Columns{"id": client.Text(id)} }

func (s *site) set(table, id string, columns client.Columns) {
	request := &hengev1.UpdateRequest{Table: table, Key: byID(id)}
	for name, v := range columns {
		request.Changes = append(request.Changes, client.Assign(name, v))
	}
	_, err := s.db.Update(s.t.Context(), request)
	require.NoError(s.t, err)
}

func (s *site) get(table, id string) *hengev1.Row {
	row, err := s.db.Get(s.t.Context(), &hengev1.GetRequest{Table: table, Key: byID(id)})
	require.NoError(s.t, err)
	return row
}

// edit opens the item "a", and returns the request that saves it with a replacement made.
func (s *site) edit(table, old, replacement string) fields {
	item := s.call("item/get", fields{"table": table, "key": `{"id": {"text": "a"}}`})
	text := item["text"].(fields)
	require.Contains(s.t, text["json"], old)
	item["table"], text["json"] = table, strings.Replace(text["json"].(string), old, replacement, 1)
	return item
}

func TestAnEditKeepsEveryOtherValueAndNobodysNewerChangeIsLost(t *testing.T) {
	s := start(t)
	for name, mode := range map[string]hengev1.Mode{"ordered": hengev1.Mode_MODE_ORDERED, "tunable": hengev1.Mode_MODE_TUNABLE} {
		s.createTable(name, mode, "big:bigint price:decimal bytes:blob tags:set<text> ratio:double")
		s.set(name, "a", client.Columns{
			"big": client.Bigint(math.MaxInt64), "price": {Kind: &hengev1.Value_Decimal{Decimal: "1.10"}}, "bytes": client.Blob([]byte{0, 255}),
			"tags": client.Set(client.Text("x")), "ratio": client.Double(math.NaN()), "gone": client.Null(), "note": client.Text("first"),
		})
		want := s.get(name, "a")
		s.call("item/save", s.edit(name, "9223372036854775807", "9223372036854775806"))
		want.Columns["big"] = client.Bigint(math.MaxInt64 - 1)

		// Plain JSON would make a list of this set, and text of this blob.
		nested := func(word string) *hengev1.Value {
			return client.Document(client.Columns{"set": client.Set(client.Number("1")), "blob": client.Blob([]byte{1}), "word": client.Text(word)})
		}
		s.set(name, "a", client.Columns{"nested": nested("before")})
		s.call("item/save", s.edit(name, "before", "after"))
		want.Columns["nested"] = nested("after")
		require.True(t, proto.Equal(want, s.get(name, "a")), s.get(name, "a"))

		clashing, apart := s.edit(name, "first", "mine"), s.edit(name, "1.10", "1.20")
		s.set(name, "a", client.Columns{"note": client.Text("theirs")})
		for _, action := range []string{"item/save", "item/delete"} {
			_, failure := s.try(action, clashing)
			require.Contains(t, failure, "someone has changed")
		}
		s.call("item/save", apart)
		require.Equal(t, "theirs", s.get(name, "a").Columns["note"].GetText())
		require.Equal(t, "1.20", s.get(name, "a").Columns["price"].GetDecimal())

		_, failure := s.try("item/save", s.edit(name, `"a"`, `"b"`))
		require.Contains(t, failure, "part of the key")
		_, failure = s.try("item/save", fields{"table": name, "text": fields{"json": `{"id": "a"}`}})
		require.Contains(t, failure, "exists already")
		late := s.edit(name, "theirs", "late")
		s.call("item/delete", late)
		_, failure = s.try("item/save", late)
		require.Contains(t, failure, "someone has changed")
		require.Nil(t, s.get(name, "a"))
	}
}

// interruption runs a function when a job first reports on its writes.
type interruption struct {
	*httptest.ResponseRecorder
	once func()
}

func (i interruption) Write(line []byte) (int, error) {
	if strings.Contains(string(line), `"changing"`) {
		i.once()
	}
	return i.ResponseRecorder.Write(line)
}

func TestAChangeChecksEachRowAgainAndChangesItOnce(t *testing.T) {
	s := start(t)
	s.createTable("t", hengev1.Mode_MODE_ORDERED, "shelf:text n:bigint", &hengev1.Index{
		Name: "by_n", PartitionKey: []*hengev1.IndexKey{{Column: "shelf"}}, SortKey: []*hengev1.IndexKey{{Column: "n"}},
	})
	for n, id := range []string{"low", "plain", "moved", "spoiled", "deleted", "wordy"} {
		s.set("t", id, client.Columns{"shelf": client.Text("top"), "n": client.Bigint(int64(n)), "fresh": client.Boolean(true)})
	}
	s.set("t", "wordy", client.Columns{"count": client.Text("many")})
	change := fields{
		"table": "t", "index": "by_n", "partition": []string{"top"}, "operator": ">=", "from": "1", "filter": "fresh = true", "changes": "SET n = n + 10 ADD count 1",
	}
	require.Equal(t, fields{"rows": 5.0, "writeUnits": 15.0}, s.call("change/preview", change), "each writes its row, and moves its entry in the index")

	w := interruption{httptest.NewRecorder(), sync.OnceFunc(func() {
		s.set("t", "moved", client.Columns{"shelf": client.Text("bottom")})
		s.set("t", "spoiled", client.Columns{"fresh": client.Boolean(false)})
		_, err := s.db.Delete(t.Context(), &hengev1.DeleteRequest{Table: "t", Key: byID("deleted")})
		require.NoError(t, err)
	})}
	s.console.ServeHTTP(w, request("change/apply", change))
	result, failure := outcomeOf(t, w.ResponseRecorder)
	require.Empty(t, failure)
	require.Equal(t, fields{"found": 5.0, "changed": 1.0, "skipped": 3.0, "rejected": 1.0}, result)
	require.Nil(t, s.get("t", "deleted"))
	for id, n := range map[string]int64{"low": 0, "plain": 11, "moved": 2, "spoiled": 3, "wordy": 5} {
		require.Equal(t, n, s.get("t", id).Columns["n"].GetBigint(), id)
	}
}

func TestAFailedExportIsNotAWholeDownload(t *testing.T) {
	s := start(t)
	server := httptest.NewServer(s.console)
	defer server.Close()
	r, err := http.NewRequest(http.MethodGet, fmt.Sprint(server.URL, "/api/export?id=1&table=none&format=csv"), nil)
	require.NoError(t, err)
	r.Header.Set("Referer", server.URL)
	response, err := server.Client().Do(r)
	require.NoError(t, err)
	defer response.Body.Close()
	_, err = io.ReadAll(response.Body)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.Contains(t, fmt.Sprint(s.call("export/progress", fields{"id": "1"})), "TABLE_NOT_FOUND")
}

// column returns one of a search's first page.
func (s *site) column(name string, search fields) (texts []string) {
	page := s.call("rows", search)
	n := slices.IndexFunc(page["columns"].([]any), func(c any) bool { return c.(fields)["name"] == name })
	for _, row := range page["rows"].([]any) {
		require.NotEmpty(s.t, row.(fields)["key"], "each row opens its item")
		texts = append(texts, row.(fields)["cells"].([]any)[n].(fields)["text"].(string))
	}
	return texts
}

func TestIndexesAndViewsAreSearchedByTheirOwnKeys(t *testing.T) {
	s := start(t)
	shelf, n := []*hengev1.IndexKey{{Column: "shelf"}}, []*hengev1.IndexKey{{Column: "n"}}
	s.createTable("ordered", hengev1.Mode_MODE_ORDERED, "shelf:text n:bigint",
		&hengev1.Index{Name: "by_n", PartitionKey: shelf, SortKey: n, Projection: hengev1.Projection_PROJECTION_KEYS_ONLY})
	s.createTable("tunable", hengev1.Mode_MODE_TUNABLE, "shelf:text n:bigint", &hengev1.Index{Name: "by_n", PartitionKey: n})
	_, err := s.db.Schema().CreateIndex(t.Context(), &hengev1.CreateIndexRequest{Table: "ordered", Index: &hengev1.Index{
		Name: "shelves", Kind: hengev1.IndexKind_INDEX_KIND_VIEW, PartitionKey: shelf, SortKey: n,
	}})
	require.NoError(t, err)
	for _, table := range []string{"ordered", "tunable"} {
		for n, id := range []string{"a", "b", "c", "d"} {
			s.set(table, id, client.Columns{"shelf": client.Text("top"), "n": client.Bigint(int64(n)), "even": client.Boolean(n%2 == 0)})
		}
	}
	inView, inTunable := fields{"table": "shelves", "partition": []string{"top"}, "operator": "<", "from": "2"}, fields{"table": "tunable", "index": "by_n", "partition": []string{"3"}}
	require.Eventually(t, func() bool {
		_, view := s.try("rows", inView)
		_, index := s.try("rows", inTunable)
		return view+index == ""
	}, cluster.Patience, 10*time.Millisecond, "both are built")

	require.Equal(t, []string{"a", "b"}, s.column("id", inView))
	require.Equal(t, []string{"d"}, s.column("id", inTunable))
	search := fields{"table": "ordered", "index": "by_n", "partition": []string{"top"}, "operator": "between", "from": "1", "to": "3", "reverse": true}
	require.Equal(t, []string{"d", "c", "b"}, s.column("id", search))
	search["filter"], search["columns"] = "even = false", []string{"even"}
	require.Equal(t, []string{"d", "b"}, s.column("id", search))
	require.ElementsMatch(t, []string{"0", "1", "2", "3"}, s.column("n", fields{"table": "ordered", "index": "by_n"}))

	inTunable["delete"] = true
	require.Equal(t, 1.0, s.call("change/apply", inTunable)["changed"])
	require.Nil(t, s.get("tunable", "d"))
}
