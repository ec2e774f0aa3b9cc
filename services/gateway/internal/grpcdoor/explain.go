package grpcdoor

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// Explain implements CapacityService.
func (d *Door) Explain(ctx context.Context, request *hengev1.ExplainRequest) (*hengev1.ExplainResponse, error) {
	return d.core.Explain(ctx, billOf(ctx), func() (err error) {
		switch kind := request.Request.(type) {
		case *hengev1.ExplainRequest_Put:
			_, err = d.Put(ctx, kind.Put)
		case *hengev1.ExplainRequest_Get:
			_, err = d.Get(ctx, kind.Get)
		case *hengev1.ExplainRequest_Update:
			_, err = d.Update(ctx, kind.Update)
		case *hengev1.ExplainRequest_Delete:
			_, err = d.Delete(ctx, kind.Delete)
		case *hengev1.ExplainRequest_Query:
			_, err = d.Query(ctx, kind.Query)
		case *hengev1.ExplainRequest_TransactWrite:
			_, err = d.TransactWrite(ctx, kind.TransactWrite)
		case *hengev1.ExplainRequest_TransactGet:
			_, err = d.TransactGet(ctx, kind.TransactGet)
		case *hengev1.ExplainRequest_Scan:
			err = d.explainScan(ctx, kind.Scan)
		case *hengev1.ExplainRequest_BatchGet:
			err = d.explainBatchGet(ctx, kind.BatchGet)
		case *hengev1.ExplainRequest_BatchWrite:
			err = d.explainBatchWrite(ctx, kind.BatchWrite)
		default:
			err = fault.New(fault.InvalidRequest, "give a request to explain, such as put or query")
		}
		return err
	})
}

func (d *Door) explainScan(ctx context.Context, request *hengev1.ScanRequest) error {
	var t translation
	read := t.scan(request)
	if t.err != nil {
		return t.err
	}
	_, err := d.read(ctx, &callOf(ctx).ticket, d.core, read, nil)
	return err
}

func (d *Door) explainBatchGet(ctx context.Context, request *hengev1.BatchGetRequest) error {
	response, err := d.BatchGet(ctx, request)
	for _, result := range response.GetResults() {
		if result.Error != nil {
			return fault.FromProto(result.Error)
		}
		if result.Unprocessed {
			billOf(ctx).Warn("not all the rows fit in one response; the others are charged when they are asked for again")
		}
	}
	return err
}

func (d *Door) explainBatchWrite(ctx context.Context, request *hengev1.BatchWriteRequest) error {
	response, err := d.BatchWrite(ctx, request)
	for _, failure := range response.GetFailures() {
		if err := fault.FromProto(failure.Error); fault.Transient(err) {
			return err
		}
		billOf(ctx).Warn("as the rows are now, write %d would fail: %s", failure.Index, failure.Error.Message)
	}
	return err
}
