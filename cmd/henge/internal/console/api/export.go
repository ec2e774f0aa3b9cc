package api

import (
	"context"
	"errors"
	"iter"
	"maps"
	"mime"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/cmd/henge/internal/exporter"
	"github.com/hengedb/henge/cmd/henge/internal/paced"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

const (
	// An export's outcome waits for its page for keptTime, unless there are keptExports.
	keptTime    = time.Minute
	keptExports = 256
	idBytes     = 64
)

// exports are downloads, which the browser itself streams to disk. A page cannot see into one, so it asks
// how it is going by an id that it chose.
type exports struct {
	jobs Room
	mu   sync.Mutex
	byID map[exportID]*export
}

type exportID struct{ user, id string }

// export is guarded by exports.mu.
type export struct {
	Rows  int64    `json:"rows"`
	Notes []string `json:"notes"`
	// Outcome is nil until it has ended.
	Outcome *outcome `json:"outcome"`
	ended   time.Time
	cancel  context.CancelFunc
}

func newExports(jobs Room) *exports { return &exports{jobs: jobs, byID: map[exportID]*export{}} }

func (e *exports) locked(do func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	do()
}

func (e *exports) begin(id exportID, cancel context.CancelFunc) *export {
	state := &export{Notes: []string{}, cancel: cancel}
	e.locked(func() {
		full := len(e.byID) >= keptExports
		maps.DeleteFunc(e.byID, func(_ exportID, old *export) bool {
			return old.Outcome != nil && (full || time.Since(old.ended) > keptTime)
		})
		if len(id.id) <= idBytes {
			e.byID[id] = state
		}
	})
	return state
}

func (e *exports) download(c *Call) {
	query := c.R.URL.Query()
	ctx, cancel := context.WithCancel(c.R.Context())
	defer cancel()
	state := e.begin(exportID{c.User.GetName(), query.Get("id")}, cancel)
	note := func(text string) { e.locked(func() { state.Notes = append(state.Notes, text) }) }
	options := exporter.Options{
		Keyspace: query.Get("keyspace"), Table: query.Get("table"), Index: query.Get("index"),
		Format: exporter.Format(query.Get("format")), Gzip: query.Has("gzip"), OnNote: note,
	}

	c.W.Header().Set("Content-Type", "application/octet-stream")
	c.W.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": fileName(options)}))
	err := e.jobs.Hold(func() error {
		source := countedSource{c.paced(note), func() { e.locked(func() { state.Rows++ }) }}
		// The browser shows the download at once, though an open table's CSV begins only after its scan.
		if _, err := (prompt{c.W}).Write(nil); err != nil {
			return err
		}
		return exporter.Run(c.metered(ctx), source, prompt{c.W}, options)
	})
	if errors.Is(err, exporter.ErrUnfit) {
		note(err.Error())
		err = nil
	}
	e.locked(func() { state.Outcome, state.ended = new(c.outcome(nil, err)), time.Now() })
	if err != nil {
		// The browser must not take what it has for the whole file. With nothing sent, it would try again.
		_, _ = prompt{c.W}.Write(nil)
		panic(http.ErrAbortHandler)
	}
}

func fileName(options exporter.Options) string {
	name := options.Table
	if options.Index != "" {
		name += "-" + options.Index
	}
	name += map[exporter.Format]string{exporter.CSV: ".csv", exporter.JSONLines: ".jsonl", exporter.Typed: ".typed.jsonl", exporter.DynamoDB: ".json"}[options.Format]
	if options.Gzip {
		name += ".gz"
	}
	return name
}

type exportQuery struct {
	ID     string
	Cancel bool
}

// progress answers nil for an export that has not begun, or runs on another gateway.
func (e *exports) progress(_ context.Context, c *Call, in exportQuery) (answer *export, _ error) {
	e.locked(func() {
		if state := e.byID[exportID{c.User.GetName(), in.ID}]; state != nil {
			if answer = (&export{Rows: state.Rows, Notes: slices.Clone(state.Notes), Outcome: state.Outcome}); in.Cancel {
				state.cancel()
			}
		}
	})
	return answer, nil
}

type countedSource struct {
	*paced.Client
	count func()
}

func (s countedSource) Scan(ctx context.Context, request *hengev1.ScanRequest) iter.Seq2[*hengev1.Row, error] {
	return func(yield func(*hengev1.Row, error) bool) {
		for row, err := range s.Client.Scan(ctx, request) {
			if err == nil {
				s.count()
			}
			if !yield(row, err) {
				return
			}
		}
	}
}
