package client

import (
	"context"
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// Query yields the rows of every page, from the request's page token on. An error is the last thing
// that it yields.
func (c *Client) Query(ctx context.Context, request *hengev1.QueryRequest) iter.Seq2[*hengev1.Row, error] {
	return queryRows(request, func(rest *hengev1.QueryRequest) (*hengev1.QueryResponse, error) { return c.QueryPage(ctx, rest) })
}

func queryRows(request *hengev1.QueryRequest, readPage func(*hengev1.QueryRequest) (*hengev1.QueryResponse, error)) iter.Seq2[*hengev1.Row, error] {
	return func(yield func(*hengev1.Row, error) bool) {
		if failure := check(request); failure != nil {
			yield(nil, failure)
			return
		}
		rest := &hengev1.QueryRequest{}
		proto.Merge(rest, request)
		for {
			page, err := readPage(rest)
			if err != nil {
				yield(nil, err)
				return
			}
			rest.PageToken = page.GetNextPageToken()
			if !yieldRows(page.GetRows(), yield) || rest.GetPageToken() == "" {
				return
			}
		}
	}
}

// Scan yields each row of a table, or of a part of it, once. If its gateway fails, it goes on from
// the last page on another. An error is the last thing that it yields.
func (c *Client) Scan(ctx context.Context, request *hengev1.ScanRequest) iter.Seq2[*hengev1.Row, error] {
	return func(yield func(*hengev1.Row, error) bool) {
		for page, err := range c.ScanPages(ctx, request) {
			if err != nil {
				yield(nil, err)
			}
			if err != nil || !yieldRows(page.GetRows(), yield) {
				return
			}
		}
	}
}

// ScanPages is Scan by pages, each with the token that resumes after it.
func (c *Client) ScanPages(ctx context.Context, request *hengev1.ScanRequest) iter.Seq2[*hengev1.ScanResponse, error] {
	return func(yield func(*hengev1.ScanResponse, error) bool) {
		if failure := checkWhole(request); failure != nil {
			yield(nil, failure)
			return
		}
		rest := &hengev1.ScanRequest{}
		proto.Merge(rest, request)
		tries := c.begin(harmless)
		for {
			failure := tries.next(ctx, func(ctx context.Context, s *session) *fault.Error {
				return s.scan(ctx, rest, func(page *hengev1.ScanResponse) bool {
					rest.PageToken = page.GetNextPageToken()
					count(ctx, page.GetConsumed())
					defer tries.progressed()
					return yield(page, nil)
				})
			})
			if failure == nil {
				return
			}
			if !tries.worthRepeating(failure) || !tries.pause(ctx, failure.RetryAfter()) {
				yield(nil, failure)
				return
			}
		}
	}
}

// scan hands over pages until the last, or until consume has had enough.
func (s *session) scan(ctx context.Context, request *hengev1.ScanRequest, consume func(*hengev1.ScanResponse) bool) *fault.Error {
	ctx, cancel := context.WithCancel(withTraceMetadata(ctx))
	defer cancel()
	stream, err := hengev1.NewDataServiceClient(s.conn).Scan(ctx, request)
	if err != nil {
		return s.explain(ctx, err, harmless)
	}
	for {
		page, err := stream.Recv()
		last := page.GetNextPageToken() == "" || request.GetSinglePage()
		switch {
		case err != nil:
			return s.explain(ctx, err, harmless)
		case !consume(page):
			return nil
		case last:
			// Reading the stream's end keeps the gateway from counting the scan as cancelled.
			_, _ = stream.Recv()
			return nil
		}
	}
}

func yieldRows(rows []*hengev1.Row, yield func(*hengev1.Row, error) bool) bool {
	for _, row := range rows {
		if !yield(row, nil) {
			return false
		}
	}
	return true
}
