package client

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// Put replaces a row. It returns the row that the request's Returning asks for, or nil.
func (c *Client) Put(ctx context.Context, request *hengev1.PutRequest) (*hengev1.Row, error) {
	reply, err := c.call(ctx, rowWrite, &hengev1.Call{Request: &hengev1.Call_Put{Put: c.stamper.stampPut(request)}})
	return reply.GetPut().GetRow(), err
}

// Update changes some columns of a row, which need not exist. It returns what Put does.
func (c *Client) Update(ctx context.Context, request *hengev1.UpdateRequest) (*hengev1.Row, error) {
	reply, err := c.call(ctx, rowWrite, &hengev1.Call{Request: &hengev1.Call_Update{Update: c.stamper.stampUpdate(request)}})
	return reply.GetUpdate().GetRow(), err
}

// Delete removes a row, a range of rows or a partition. It returns what Put does.
func (c *Client) Delete(ctx context.Context, request *hengev1.DeleteRequest) (*hengev1.Row, error) {
	reply, err := c.call(ctx, rowWrite, &hengev1.Call{Request: &hengev1.Call_Delete{Delete: c.stamper.stampDelete(request)}})
	return reply.GetDelete().GetRow(), err
}

// Get returns a row, or nil if there is none.
func (c *Client) Get(ctx context.Context, request *hengev1.GetRequest) (*hengev1.Row, error) {
	reply, err := c.call(ctx, harmless, &hengev1.Call{Request: &hengev1.Call_Get{Get: request}})
	return reply.GetGet().GetRow(), err
}

// QueryPage returns one page of a partition. It may be empty and still not be the last.
func (c *Client) QueryPage(ctx context.Context, request *hengev1.QueryRequest) (*hengev1.QueryResponse, error) {
	reply, err := c.call(ctx, harmless, &hengev1.Call{Request: &hengev1.Call_Query{Query: request}})
	return reply.GetQuery(), err
}

// call sends one call over a pipeline, with retries.
func (c *Client) call(ctx context.Context, effect effect, call *hengev1.Call) (*hengev1.Reply, error) {
	if failure := checkCall(call); failure != nil {
		return nil, failure
	}
	var reply *hengev1.Reply
	err := c.retry(ctx, effect, func(ctx context.Context, s *session) (failure *fault.Error) {
		ctx, cancel := context.WithTimeout(ctx, attemptTime)
		defer cancel()
		reply, failure = s.pipeline.do(ctx, call, effect)
		return failure
	})
	count(ctx, consumedBy(reply))
	return reply, err
}
