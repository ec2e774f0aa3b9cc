package api

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/hengedb/henge/cmd/henge/internal/paced"
)

const (
	progressInterval = 200 * time.Millisecond
	// mostNotes bounds what a job says of single rows. The rest are only counted.
	mostNotes = 100
)

// job is a call that takes long. It answers with lines of JSON: progress and notes, and then its outcome.
// It stops when the browser hangs up.
type job struct {
	*Call
	mu       sync.Mutex
	lines    *json.Encoder
	stage    string
	reported time.Time
	rowNotes int
}

type progress struct {
	Stage string `json:"stage"`
	// Total is 0 while it is unknown.
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
}

func runJob(c *Call, jobs Room, run func(context.Context, *job) (any, error)) {
	c.W.Header().Set("Content-Type", "application/x-ndjson")
	j := &job{Call: c, lines: json.NewEncoder(prompt{c.W})}
	var result any
	err := jobs.Hold(func() (err error) {
		result, err = run(c.R.Context(), j)
		return err
	})
	discardUpload(c)
	j.send(c.outcome(result, err))
}

func (j *job) send(line any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	_ = j.lines.Encode(line) // A failed write ends the request's context.
}

// progress is called by one goroutine at a time. The start of a stage is always told.
func (j *job) progress(stage string, done, total int64) {
	if stage != j.stage || time.Since(j.reported) >= progressInterval {
		j.stage, j.reported = stage, time.Now()
		j.send(map[string]progress{"progress": {stage, done, total}})
	}
}

func (j *job) note(text string) { j.send(map[string]string{"note": text}) }

// noteRow is called by one goroutine at a time.
func (j *job) noteRow(where any, cause error) {
	if j.rowNotes++; j.rowNotes <= mostNotes {
		j.send(map[string]string{"rejected": fmt.Sprintf("%v: %v", where, cause)})
	}
}

// paced slows down to a table's capacity, and says so.
func (c *Call) paced(note func(string)) *paced.Client {
	return paced.New(c.DB, func(throttle error) { note(fmt.Sprint("going on at the pace that is allowed: ", throttle)) })
}
