package dynamodb_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	streamtypes "github.com/aws/aws-sdk-go-v2/service/dynamodbstreams/types"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
)

// Each of these is a kind of fault that another implementation of the API has shipped.

func TestItemsWithEqualIndexKeysArePagedOnceEach(t *testing.T) {
	b := shared(t).create("p:S s:N", global("by_g", "g:S h:N", "KEYS_ONLY"))
	b.load(6, func(i int) item { return itemOf("{p: p%d, s: %d, g: same, h: 7, v: x}", i/2, i) })
	b.awaitIndex("by_g", 6)
	query, scan := b.querying("by_g", "g = $(same)", ""), b.scanning("by_g", "")
	query.Limit, scan.Limit = new(int32(1)), new(int32(1))
	reverse := *query
	reverse.ScanIndexForward = new(false)
	for _, pages := range [][]page{b.queryPages(query), b.queryPages(&reverse), b.scanPages(scan)} {
		require.ElementsMatch(t, strings.Fields("0 1 2 3 4 5"), strings.Fields(column(itemsOf(pages), "s")))
		for _, p := range pages[:6] {
			require.Regexp(t, `^{g: same, h: 7, p: p\d, s: \d}$`, show(p.last))
			require.Equal(t, show(p.items[0]), show(p.last))
		}
	}
}

func TestAReverseQueryOfALargePartitionStopsNearAMegabyte(t *testing.T) {
	const items, itemBytes = 60, 50 << 10
	b := shared(t).create("p:B s:B")
	b.load(items, func(i int) item { return padded(itemOf("{p: !b 00ff, s: !b %02x00ff}", 4*i), itemBytes) })
	in := b.querying("", "p = $(!b 00ff)", "")
	in.ScanIndexForward = new(false)
	pages := b.queryPages(in)
	require.Len(t, pages, 3)
	for _, p := range pages[:2] {
		require.InDelta(t, 1<<20, len(p.items)*itemBytes, itemBytes)
	}
	want := numbered(items, func(i int) string { return fmt.Sprintf("!b %02x00ff", 4*(items-1-i)) })
	require.Equal(t, strings.Join(want, " "), column(itemsOf(pages), "s"))
}

func TestNumbersThatDoNotFitAreRefusedAndNeverRounded(t *testing.T) {
	b := shared(t).create("p:S")
	for number, message := range map[string]string{
		strings.Repeat("1", 39): "38 significant digits", "1e126": "overflow", "-1e126": "overflow", "1e-131": "underflow", "1e9999": "overflow", "1e999999999": "numeric value",
	} {
		b.invalid(b.tryPut(itemOf("{p: a, n: !n %s}", number)), message)
	}
	b.put("{p: a, n: 1e60, most: 9e125}")
	before := b.get("{p: a}")
	b.invalid(b.update("{p: a}", "ADD n $(1)"), "38 significant digits")
	b.invalid(b.update("{p: a}", "SET n = n + $(1)"), "38 significant digits")
	b.invalid(b.update("{p: a}", "SET most = most + $(9e125)"), "overflow")
	require.Equal(t, before, b.get("{p: a}"))

	b.put("{p: b, n: " + strings.Repeat("9", 37) + "8}")
	require.NoError(t, b.update("{p: b}", "ADD n $(1)"))
	require.Equal(t, "{n: "+strings.Repeat("9", 38)+", p: b}", b.get("{p: b}"))
}

func TestNumbersSortByValueAndBytesUnsigned(t *testing.T) {
	d := shared(t)
	numbers, blobs := d.create("p:S s:N"), d.create("p:S s:B")
	numbers.put("{p: a, s: 8}", "{p: a, s: 11}", "{p: a, s: -3}")
	blobs.put("{p: a, s: !b 90, v: !b 90}", "{p: a, s: !b 70, v: !b 70}")
	require.Equal(t, "-3 8 11", column(numbers.query("", "p = $(a)"), "s"))
	require.Equal(t, "11", column(numbers.query("", "p = $(a) AND s > $(9)"), "s"))
	require.Equal(t, "!b 70 !b 90", column(blobs.query("", "p = $(a)"), "s"))
	require.Equal(t, "!b 90", column(itemsOf(blobs.scanPages(blobs.scanning("", "v > $(!b 7f)"))), "s"))
}

func TestABadIndexKeyRefusesTheWholeWrite(t *testing.T) {
	b := shared(t).create("p:S s:N", global("by_g", "g:S", "ALL"), local("by_l", "p:S l:B", "ALL"))
	const stored = "{blank: '', n: 1, p: a, s: 1}"
	b.put(stored)
	for name, v := range map[string][]string{"g": {"''", "1", "null"}, "l": {"!b ''", "text"}} {
		for _, bad := range v {
			it, good := itemOf("{p: a, s: 1, %s: %s}", name, bad), itemOf("{p: b, s: 1}")
			b.invalid(b.tryPut(it), "by_"+name)
			b.invalid(b.update("{p: a, s: 1}", "SET n = $(2), "+name+" = $("+bad+")"), "by_"+name)
			b.invalid(try(b, b.BatchWriteItem, b.batch(putRequest(good), putRequest(it))), "by_"+name)
			require.Error(t, b.transact(b.putStep(good), b.putStep(it)))
		}
	}
	b.invalid(b.update("{p: a, s: 1}", "SET g = n"), "by_g")
	b.invalid(b.update("{p: a, s: 1}", "SET g = blank"), "by_g")
	require.Equal(t, []string{stored}, each(b.scan(""), show))
}

func TestABackfillLeavesOutItemsWithBadKeys(t *testing.T) {
	b := shared(t).create("p:S")
	b.put("{p: good, g: x}", "{p: empty, g: ''}", "{p: number, g: 1}", "{p: absent}", "{p: long, g: "+strings.Repeat("x", 2049)+"}")
	b.addIndex("by_g", "g:S", "ALL")
	b.awaitIndex("by_g", 1)
	require.Equal(t, "good", column(b.scan("by_g"), "p"))

	require.NoError(t, b.update("{p: number}", "SET v = $(1)"), "the bad key is not what it writes")
	require.NoError(t, b.update("{p: empty}", "SET g = $(y)"))
	b.delete("{p: long}")
	b.awaitIndex("by_g", 2)
}

func TestTheSizeOfAnItemIsBoundedAlikeOnEveryPath(t *testing.T) {
	b := shared(t).create("p:S")
	const limit, besidePad = 409_600, len("p") + len("a") + len("pad")
	updating := func(it item) *dynamodb.UpdateItemInput {
		in := b.updating("{p: a}", "SET #pad = :pad", "")
		in.ExpressionAttributeValues = item{":pad": it["pad"]}
		return in
	}
	statement := func(text string, it item) error {
		return try(b, b.ExecuteStatement, &dynamodb.ExecuteStatementInput{Statement: b.statement(text), Parameters: []types.AttributeValue{it["pad"]}})
	}
	for path, write := range map[string]func(item) error{
		"put":                func(it item) error { return b.tryPut(it) },
		"batch":              func(it item) error { return try(b, b.BatchWriteItem, b.batch(putRequest(it))) },
		"transaction":        func(it item) error { return b.transact(b.putStep(it)) },
		"update":             func(it item) error { return try(b, b.UpdateItem, updating(it)) },
		"transaction update": func(it item) error { return b.transact(updateStep(updating(it))) },
		"INSERT":             func(it item) error { return statement("INSERT INTO @ VALUE {'p': 'a', 'pad': ?}", it) },
		"UPDATE": func(it item) error {
			b.put("{p: a}")
			return statement("UPDATE @ SET pad = ? WHERE p = 'a'", it)
		},
	} {
		b.delete("{p: a}")
		err := write(padded(itemOf("{p: a}"), limit-besidePad+1))
		if path == "transaction update" {
			require.Equal(t, "ValidationError", b.reasons(err))
		} else {
			b.invalid(err, "exceeded the maximum allowed size")
		}
		require.NotContains(t, b.get("{p: a}"), "pad", path)
		largest := padded(itemOf("{p: a}"), limit-besidePad)
		require.NoError(t, write(largest), path)
		require.True(t, show(largest) == b.get("{p: a}"), path)
	}
}

func TestAnExpiryIsARemovalByTheService(t *testing.T) {
	b := private(t, cluster.Options{}).create("p:S", streamed(types.StreamViewTypeOldImage))
	require.NoError(t, b.expireBy("ends", true))
	soon := b.cluster.Now().Add(time.Hour).Unix()
	b.put(fmt.Sprintf("{p: due, ends: %d}", soon), fmt.Sprintf("{p: text, ends: '%d'}", soon), fmt.Sprintf("{p: later, ends: %d}", soon+86400), "{p: ancient, ends: 1}", "{p: deleted}")
	b.delete("{p: deleted}")
	b.cluster.Advance(2 * time.Hour)
	var records []streamtypes.Record
	b.eventually(func() bool {
		records = b.stream().readAll()
		return len(records) == 7
	})
	deletion, expiry := records[5], records[6]
	require.Nil(t, deletion.UserIdentity)
	require.Equal(t, fmt.Sprintf("REMOVE {p: due} old {ends: %d, p: due}", soon), showRecord(expiry))
	require.Equal(t, &streamtypes.Identity{Type: new("Service"), PrincipalId: new("dynamodb.amazonaws.com")}, expiry.UserIdentity)
	require.ElementsMatch(t, []string{"text", "later", "ancient"}, strings.Fields(column(b.scan(""), "p")))
}
