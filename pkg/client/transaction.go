package client

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// Transaction is one attempt of Client.Transact, under its context. Reads see the transaction's own
// writes, which wait for the commit. After one method has failed, all do, and nothing is committed.
type Transaction struct {
	ctx     context.Context
	cancel  context.CancelFunc
	session *session
	stream  hengev1.DataService_TransactClient

	// mu is held from each request to its response.
	mu          sync.Mutex
	read, wrote bool
	failure     *fault.Error
}

// Get returns a row, or nil if there is none.
func (tx *Transaction) Get(request *hengev1.GetRequest) (*hengev1.Row, error) {
	response, err := tx.do(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Get{Get: request}})
	return response.GetGet().GetRow(), err
}

// QueryPage returns one page of a partition. It may be empty and still not be the last.
func (tx *Transaction) QueryPage(request *hengev1.QueryRequest) (*hengev1.QueryResponse, error) {
	response, err := tx.do(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Query{Query: request}})
	return response.GetQuery(), err
}

// Query yields the rows of every page. An error is the last thing that it yields.
func (tx *Transaction) Query(request *hengev1.QueryRequest) iter.Seq2[*hengev1.Row, error] {
	return queryRows(request, tx.QueryPage)
}

// Put replaces a row.
func (tx *Transaction) Put(request *hengev1.PutRequest) error {
	return tx.write(PutItem(request))
}

// Update changes some columns of a row, which need not exist.
func (tx *Transaction) Update(request *hengev1.UpdateRequest) error {
	return tx.write(UpdateItem(request))
}

// Delete removes a row, a range of rows or a partition.
func (tx *Transaction) Delete(request *hengev1.DeleteRequest) error {
	return tx.write(DeleteItem(request))
}

// Check makes the commit depend on a condition.
func (tx *Transaction) Check(check *hengev1.Check) error {
	return tx.write(CheckItem(check))
}

func (tx *Transaction) write(item *hengev1.TransactItem) error {
	_, err := tx.do(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Write{Write: item}})
	return err
}

func (tx *Transaction) do(request *hengev1.TransactRequest) (response *hengev1.TransactResponse, err error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if tx.failure == nil {
		tx.failure = checkWhole(request)
	}
	if tx.failure == nil {
		response, tx.failure = tx.exchange(request, harmless)
	}
	if tx.failure != nil {
		return nil, tx.failure
	}
	tx.wrote = tx.wrote || request.GetWrite() != nil
	tx.read = tx.read || request.GetWrite() == nil
	return response, nil
}

func (tx *Transaction) exchange(request *hengev1.TransactRequest, effect effect) (*hengev1.TransactResponse, *fault.Error) {
	overdue := time.AfterFunc(attemptTime, tx.cancel)
	// Send fails only on a stream that has ended, with nothing sent. Recv says why it ended.
	if tx.ctx.Err() != nil || tx.stream.Send(request) != nil {
		effect = harmless
	}
	response, err := tx.stream.Recv()
	inTime := overdue.Stop()
	switch {
	case err == nil:
		count(tx.ctx, response.GetConsumed())
		return response, nil
	case !inTime:
		return nil, tx.session.late(effect)
	}
	failure := tx.session.explain(tx.ctx, err, effect)
	if effect == harmless && failure.Reason == fault.OutcomeUnknown {
		// With nothing to write, there is no outcome to be in doubt about.
		return nil, fault.New(fault.Unavailable, "%s", failure.Message)
	}
	return nil, failure
}
