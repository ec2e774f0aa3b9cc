package workloads

import (
	"context"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cql/wire"
)

// reasons has what each error of CQL's that a fault excuses says of a write.
var reasons = map[int]fault.Reason{
	0x1000: fault.Unavailable, 0x1001: fault.Overloaded, 0x1002: fault.Unavailable,
	0x1100: fault.OutcomeUnknown, 0x1200: fault.Timeout, 0x1500: fault.OutcomeUnknown,
}

// cql runs a statement on the worker's own connection, and never retries. If that breaks, the error has the given reason.
func (w *Worker) cql(ctx context.Context, level, statement string, broken fault.Reason) (answer wire.Answer, err error) {
	if w.conn == nil {
		if w.conn, err = wire.Dial(pick(w, w.CQLAddresses)); err != nil {
			return answer, fault.New(fault.Unavailable, "%v", err)
		}
	}
	conn := w.conn
	inTime := context.AfterFunc(ctx, func() { _ = conn.Close() })
	answer, err = conn.Run(wire.Statement{Text: statement}, wire.Options{Level: level})
	if !inTime() || err != nil {
		_, w.conn = conn.Close(), nil
	}
	switch reason, excused := reasons[answer.Code]; {
	case err != nil:
		return answer, fault.New(broken, "%v", err)
	case answer.Kind != wire.Refused:
		return answer, nil
	case excused:
		return answer, fault.New(reason, "%s", answer)
	default:
		return answer, fault.New(fault.Internal, "%s", answer)
	}
}
