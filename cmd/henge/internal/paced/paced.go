// Package paced makes the calls of a bulk job, which slows down to a table's capacity where an
// application would rather fail.
package paced

import (
	"context"
	"iter"
	"math/rand/v2"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
)

// longestWait lets a job notice soon that the capacity has been raised.
const longestWait = 2 * time.Second

// Client waits out every throttle, for as long as the context lasts.
type Client struct {
	*client.Client
	notify  func(throttle error)
	noticed sync.Once
}

// New returns a Client that calls notify the first time that it outwaits db's own retries.
func New(db *client.Client, notify func(throttle error)) *Client {
	return &Client{Client: db, notify: notify}
}

// Put is a new call after each wait, with a new timestamp. That is safe, since a throttled one changed nothing.
func (c *Client) Put(ctx context.Context, request *hengev1.PutRequest) (*hengev1.Row, error) {
	for {
		if row, err := c.Client.Put(ctx, request); !c.WaitOut(ctx, err) {
			return row, err
		}
	}
}

// Update is as Put.
func (c *Client) Update(ctx context.Context, request *hengev1.UpdateRequest) (*hengev1.Row, error) {
	for {
		if row, err := c.Client.Update(ctx, request); !c.WaitOut(ctx, err) {
			return row, err
		}
	}
}

// Delete is as Put.
func (c *Client) Delete(ctx context.Context, request *hengev1.DeleteRequest) (*hengev1.Row, error) {
	for {
		if row, err := c.Client.Delete(ctx, request); !c.WaitOut(ctx, err) {
			return row, err
		}
	}
}

// Scan yields each row once. With SinglePage it too goes on to the end, but asks for a page only when
// the last has been used.
func (c *Client) Scan(ctx context.Context, request *hengev1.ScanRequest) iter.Seq2[*hengev1.Row, error] {
	return func(yield func(*hengev1.Row, error) bool) {
		for rest := proto.CloneOf(request); ; {
			for page, err := range c.ScanPages(ctx, rest) {
				if c.WaitOut(ctx, err) {
					break
				}
				if err != nil {
					yield(nil, err)
					return
				}
				for _, row := range page.GetRows() {
					if !yield(row, nil) {
						return
					}
				}
				if rest.PageToken = page.GetNextPageToken(); rest.PageToken == "" {
					return
				}
			}
		}
	}
}

// WaitOut reports whether err was a throttle, and it is time to try again.
func (c *Client) WaitOut(ctx context.Context, err error) bool {
	if !fault.Is(err, fault.Throttled) || ctx.Err() != nil {
		return false
	}
	c.noticed.Do(func() { c.notify(err) })
	wait := min(max(fault.From(err).RetryAfter(), time.Millisecond), longestWait)
	select {
	case <-time.After(wait + rand.N(wait)/4):
		return true
	case <-ctx.Done():
		return false
	}
}
