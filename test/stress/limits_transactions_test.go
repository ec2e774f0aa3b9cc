//go:build linux

package stress

import (
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

func transactionLimits(p *prober) []limit {
	ctx := p.b.Context()
	streamed := definition("streamed", ordered)
	streamed.Stream, streamed.Indexes = &hengev1.Stream{}, []*hengev1.Index{client.LocalIndex("by_n", client.By("n"))}
	streamed.Indexes[0].Projection = hengev1.Projection_PROJECTION_ALL
	p.create(definition("ordered", ordered), streamed)
	const large, halfMiB = -1, mib/2 - 1000
	p.fill("ordered", large, 0, 100, mib-1000)
	p.fill("ordered", 2*large, 0, 100, halfMiB)
	p.fill("streamed", large, 0, 30, halfMiB)

	write := func(count int, item func(int) *hengev1.TransactItem) error {
		return errorOf(p.data.TransactWrite(ctx, &hengev1.TransactWriteRequest{Items: listOf(count, item)}))
	}
	read := func(count, partition int) error {
		return errorOf(p.data.TransactGet(ctx, &hengev1.TransactGetRequest{Gets: listOf(count, func(c int) *hengev1.GetRequest {
			return &hengev1.GetRequest{Table: "ordered", Key: key(partition, c)}
		})}))
	}
	touch := func(table string, partition int) func(int) *hengev1.TransactItem {
		return func(c int) *hengev1.TransactItem {
			return client.UpdateItem(&hengev1.UpdateRequest{Table: table, Key: key(partition, c), Changes: []*hengev1.Change{client.Add("n", client.Bigint(1))}})
		}
	}
	interact := func(count int, step func(*client.Transaction, int) error) error {
		return p.Transact(ctx, func(tx *client.Transaction) (err error) {
			for i := 0; i < count && err == nil; i++ {
				err = step(tx, i)
			}
			return err
		})
	}
	deleteAll := func(rows, valueBytes int) error {
		doomed := p.fresh()
		p.fill("ordered", doomed, 0, rows, valueBytes)
		return write(1, func(int) *hengev1.TransactItem {
			return client.DeleteItem(&hengev1.DeleteRequest{Table: "ordered", Key: partition(doomed), Scope: hengev1.Scope_SCOPE_PARTITION})
		})
	}

	return []limit{
		exactly("writes", 100, 50_000, func(n int) error { return write(n, touch("ordered", 0)) }),
		exactly("gets", 100, 50_000, func(n int) error { return read(n, 0) }),
		about("bytes written", 4*mib, 90*mib, func(n int) error {
			return interact(100, func(tx *client.Transaction, c int) error {
				return tx.Put(&hengev1.PutRequest{Table: "ordered", Row: with(key(0, c), "v", blob(n/100))})
			})
		}),
		about("bytes rewritten in a range", 16*mib, 50*mib, func(n int) error { return write(n/(mib/2), touch("ordered", 2*large)) }),
		about("bytes of change records and local entries", 32*mib, 45*mib, func(n int) error { return write(n/(3*mib/2), touch("streamed", large)) }),
		about("bytes looked at in a range", 48*mib, 100*mib, func(n int) error {
			return write(n/mib, func(c int) *hengev1.TransactItem {
				return client.CheckItem(&hengev1.Check{Table: "ordered", Key: key(large, c), Condition: client.Exists("n")})
			})
		}),
		{"halves of a MiB that gets return", 6, []int{7, 100}, func(n int) error { return read(n, 2*large) }, tooMuch},
		exactly("reads of an interactive one", 1000, 100_000, func(n int) error {
			return interact(n, func(tx *client.Transaction, c int) error {
				return errorOf(tx.Get(&hengev1.GetRequest{Table: "ordered", Key: key(0, 1000+c)}))
			})
		}),
		// The read that passes the limit is the last.
		exactly("halves of a MiB that those read", 33, 100, func(n int) error {
			return interact(n, func(tx *client.Transaction, c int) error {
				return errorOf(tx.Get(&hengev1.GetRequest{Table: "ordered", Key: key(2*large, c)}))
			})
		}),
		{"seconds that one is open", 58, []int{62}, func(n int) error {
			return interact(n, func(tx *client.Transaction, c int) error {
				if time.Sleep(time.Second); c == n-1 {
					return tx.Put(&hengev1.PutRequest{Table: "ordered", Row: key(0, 0)})
				}
				return errorOf(tx.Get(&hengev1.GetRequest{Table: "ordered", Key: key(0, c)}))
			})
		}, "abandoned"},
		exactly("rows of a partition that it deletes", 10_000, 30_000, func(n int) error { return deleteAll(n, 0) }),
		about("the bytes of those rows", 8*mib, 40*mib, func(n int) error { return deleteAll(n/(64<<10), 64<<10) }),
	}
}
