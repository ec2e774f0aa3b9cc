package client

import (
	"errors"
	"iter"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// pages are found by token. One is empty without being the last.
var pages = map[string]*hengev1.ScanResponse{
	"":       {Rows: []*hengev1.Row{named("a"), named("b")}, NextPageToken: "second"},
	"second": {NextPageToken: "third"},
	"third":  {Rows: []*hengev1.Row{named("c")}},
}

func collect(rows iter.Seq2[*hengev1.Row, error]) (names []string, err error) {
	for row, err := range rows {
		if err != nil {
			return names, err
		}
		names = append(names, nameOf(row))
	}
	return names, nil
}

func TestQueryFollowsPages(t *testing.T) {
	f := (&fake{onCall: func(call *hengev1.Call) (*hengev1.Reply, error) {
		page := pages[call.GetQuery().GetPageToken()]
		return &hengev1.Reply{Response: &hengev1.Reply_Query{
			Query: &hengev1.QueryResponse{Rows: page.GetRows(), NextPageToken: page.GetNextPageToken()},
		}}, nil
	}}).start(t)
	rows := dial(t, []*fake{f}).Query(t.Context(), &hengev1.QueryRequest{})
	for _, err := range rows {
		require.NoError(t, err)
		break
	}
	require.Len(t, f.received(), 1)

	names, err := collect(rows)
	require.NoError(t, err)
	require.Equal(t, []string{"a", "b", "c"}, names)
}

// onePageThen serves one page of each scan, and ends the stream with the error.
func onePageThen(t *testing.T, end error) *fake {
	return (&fake{onScan: func(request *hengev1.ScanRequest, stream grpc.ServerStreamingServer[hengev1.ScanResponse]) error {
		if err := stream.Send(pages[request.GetPageToken()]); err != nil {
			return err
		}
		return end
	}}).start(t)
}

func TestScanResumesWithEachRowOnce(t *testing.T) {
	c := dial(t, []*fake{onePageThen(t, errors.New("broken")), onePageThen(t, nil)})
	request := &hengev1.ScanRequest{}
	names, err := collect(c.Scan(t.Context(), request))
	require.NoError(t, err)
	require.Equal(t, []string{"a", "b", "c"}, names)
	require.Empty(t, request.GetPageToken())

	for _, err := range c.Scan(t.Context(), request) {
		require.NoError(t, err)
		break
	}
}

func TestScanEndsWithItsError(t *testing.T) {
	c := dial(t, []*fake{onePageThen(t, refusal(fault.TableNotFound))})
	names, err := collect(c.Scan(t.Context(), &hengev1.ScanRequest{}))
	requireReason(t, fault.TableNotFound, err)
	require.Equal(t, []string{"a", "b"}, names)
}
