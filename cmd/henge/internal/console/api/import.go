package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/hengedb/henge/cmd/henge/internal/importer"
	"github.com/hengedb/henge/cmd/henge/internal/paced"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/scratch"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// uploadBytes bounds what one import puts on the gateway's disk. The page knows it too.
const uploadBytes = 2 << 30

var errTooLarge = fault.New(fault.LimitExceeded, "the console takes files of up to %d GiB; gzip this one, or use `henge import`", uploadBytes>>30)

type imported struct {
	Created    bool  `json:"created"`
	Written    int64 `json:"written"`
	Replaced   int64 `json:"replaced"`
	Rejected   int64 `json:"rejected"`
	Duplicates int64 `json:"duplicates"`
}

// importFile takes the file as the request's body, and the options in its query.
func importFile(ctx context.Context, j *job) (any, error) {
	if j.R.ContentLength > uploadBytes {
		return nil, errTooLarge
	}
	query := j.R.URL.Query()
	options := importer.Options{
		Keyspace: query.Get("keyspace"), Table: query.Get("table"), Key: query["key"], Sort: query["sort"],
		FileName: query.Get("name"), Format: importer.Format(query.Get("format")),
		LastWins: query.Has("lastWins"), Trim: query.Has("trim"), NoQuotes: query.Has("noQuotes"),
		OnProgress:  func(stage importer.Stage, done, total int64) { j.progress(string(stage), done, total) },
		OnNote:      j.note,
		OnRejection: func(at rowfile.Position, cause error) { j.noteRow(at, cause) },
	}
	if mode := query.Get("mode"); mode != "" {
		if err := (*tabledef.ModeFlag)(&options.Mode).Set(mode); err != nil {
			return nil, err
		}
	}
	// A user who may not even see the table gets no room on the disk.
	if _, err := (named{options.Keyspace, options.Table}).describe(ctx, j.Call); err != nil && !fault.Is(err, fault.TableNotFound) {
		return nil, err
	}

	// A browser reads no answer until it has sent all, so the file waits on disk.
	file, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := io.Copy(file, upload(j.Call))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, errTooLarge
	}
	if err != nil {
		return nil, err
	}

	j.metered(ctx)
	result, err := importer.Run(ctx, importTarget{j.paced(j.note), j.meter}, io.NewSectionReader(file, 0, size), options)
	if result == (importer.Result{}) && err != nil {
		return nil, err
	}
	return imported{result.Created != nil, result.Written, result.Replaced, result.Rejected, result.Duplicates}, err
}

// importTarget writes under the meter's contexts, which end when the import's does.
type importTarget struct {
	*paced.Client
	meter *meter
}

func (t importTarget) Put(_ context.Context, request *hengev1.PutRequest) (*hengev1.Row, error) {
	return t.Client.Put(t.meter.nextWrite(), request)
}

func (t importTarget) Update(_ context.Context, request *hengev1.UpdateRequest) (*hengev1.Row, error) {
	return t.Client.Update(t.meter.nextWrite(), request)
}

// steadyBody fails once the browser stalls.
type steadyBody struct {
	io.Reader
	control *http.ResponseController
}

func upload(c *Call) io.Reader {
	return steadyBody{http.MaxBytesReader(c.W, c.R.Body, uploadBytes), http.NewResponseController(c.W)}
}

func (b steadyBody) Read(into []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(stallPatience))
	n, err := b.Reader.Read(into)
	if errors.Is(err, io.EOF) {
		_ = b.control.SetReadDeadline(time.Time{})
	}
	return n, err
}

// discardUpload comes before a refusal, which a browser that is still sending would take for a broken connection.
func discardUpload(c *Call) {
	if c.R.ContentLength <= uploadBytes {
		_, _ = io.Copy(io.Discard, upload(c))
	}
}
