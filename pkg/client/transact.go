package client

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// Transact runs body as one serializable transaction on ordered tables, and commits its writes if
// it returns nil. After a conflict, or a transient failure that changed nothing, it runs body again
// within the retry budget, so body should act only through tx.
//
// Until the commit, body's reads may be of different moments. An error of body's own is therefore
// returned only once its reads are known to have been true together; otherwise body runs again.
//
// A commit whose outcome is unknown gives fault.OutcomeUnknown, and is never repeated.
func (c *Client) Transact(ctx context.Context, body func(tx *Transaction) error) error {
	tries := c.begin(commit)
	for {
		var own error
		failure := tries.next(ctx, func(ctx context.Context, s *session) (failure *fault.Error) {
			failure, own = s.transact(ctx, body)
			return failure
		})
		if failure == nil {
			return own
		}
		if !tries.worthRepeating(failure) || !tries.pause(ctx, failure.RetryAfter()) {
			return failure
		}
	}
}

// transact makes one attempt. It returns why the transaction failed, or else what body returned.
func (s *session) transact(ctx context.Context, body func(*Transaction) error) (*fault.Error, error) {
	ctx, cancel := context.WithCancel(withTraceMetadata(ctx))
	defer cancel()
	stream, err := hengev1.NewDataServiceClient(s.conn).Transact(ctx)
	if err != nil {
		return s.explain(ctx, err, harmless), nil
	}
	tx := &Transaction{ctx: ctx, cancel: cancel, session: s, stream: stream}
	own := body(tx)

	tx.mu.Lock()
	defer tx.mu.Unlock()
	switch {
	case tx.failure != nil:
	case own == nil && tx.wrote:
		tx.commit(&hengev1.Commit{}, commit)
	case tx.read:
		tx.commit(&hengev1.Commit{ReadsOnly: true}, harmless)
	}
	failure := tx.failure
	tx.failure = errFinished
	return failure, own
}

var errFinished = fault.New(fault.InvalidRequest, "the transaction is over; use it only inside the function given to Transact")

func (tx *Transaction) commit(how *hengev1.Commit, effect effect) {
	// As for a unary call, the session stays open until a stopping gateway has answered.
	if !tx.session.unary.TryRLock() {
		tx.failure = unanswered(tx.ctx, tx.session.address, harmless)
		return
	}
	defer tx.session.unary.RUnlock()
	if _, tx.failure = tx.exchange(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Commit{Commit: how}}, effect); tx.failure == nil {
		// Reading the stream's end keeps the gateway from counting the transaction as cancelled.
		_, _ = tx.stream.Recv()
	}
}
