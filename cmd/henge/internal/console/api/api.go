// Package api answers the calls of the console's pages, in JSON, by calling the public API as their user.
// Stored values cross as text, since JavaScript's numbers would round them.
package api

import (
	"context"
	"net/http"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

const (
	requestBytes = 1 << 20
	// itemBytes has room for a row twice, as it was and as it is edited, in JSON within JSON. Only mostItems are held at once.
	itemBytes, mostItems = 16 * limits.RowBytes, 8
	// mostJobs bounds the imports, exports and changes that run at once, and so their files.
	mostJobs = 8
)

// Call is a request from a user whom the gateway has accepted.
type Call struct {
	W    http.ResponseWriter
	R    *http.Request
	DB   *client.Client
	User *hengev1.Role
	// meter is nil unless the answer has a receipt.
	meter *meter
}

// Handler answers a call.
type Handler func(*Call)

// Routes returns the handlers, by their patterns.
func Routes() map[string]Handler {
	jobs := NewRoom(mostJobs, "imports, exports and changes")
	items, exports := NewRoom(mostItems, "edits"), newExports(jobs)
	return map[string]Handler{
		"POST /api/user":     answers(user),
		"POST /api/status":   answers(status),
		"POST /api/activity": answers(activity),
		"POST /api/limits":   answers(limitsOf),
		"POST /api/hot-keys": answers(hotKeys),
		"POST /api/tables":   answers(tables),
		"POST /api/table":    answers(describe),

		"POST /api/rows":         answers(rows),
		"POST /api/statement":    answers(execute),
		"POST /api/item/get":     answers(getItem),
		"POST /api/item/convert": edits(items, convertItem),
		"POST /api/item/save":    edits(items, saveItem),
		"POST /api/item/delete":  edits(items, deleteItem),

		"POST /api/change/preview":  reports(jobs, previewChange),
		"POST /api/change/apply":    reports(jobs, applyChange),
		"POST /api/import":          func(c *Call) { runJob(c, jobs, importFile) },
		"GET /api/export":           exports.download,
		"POST /api/export/progress": answers(exports.progress),
	}
}

// answers makes a handler of a function that is quick.
func answers[In, Out any](answer func(context.Context, *Call, In) (Out, error)) Handler {
	return func(c *Call) { respond(c, requestBytes, answer) }
}

// edits does so for one whose request has a whole item.
func edits[In, Out any](items Room, answer func(context.Context, *Call, In) (Out, error)) Handler {
	return func(c *Call) {
		if err := items.Hold(func() error { respond(c, itemBytes, answer); return nil }); err != nil {
			Refuse(c.W, err)
		}
	}
}

func respond[In, Out any](c *Call, limit int64, answer func(context.Context, *Call, In) (Out, error)) {
	var in In
	if err := Read(c.W, c.R, limit, &in); err != nil {
		Refuse(c.W, err)
		return
	}
	out, err := answer(c.R.Context(), c, in)
	Write(c.W, statusOf(err), c.outcome(out, err))
}

// reports makes a handler of a function that takes long.
func reports[In any](jobs Room, run func(context.Context, *job, In) (any, error)) Handler {
	return func(c *Call) {
		var in In
		if err := Read(c.W, c.R, requestBytes, &in); err != nil {
			Refuse(c.W, err)
			return
		}
		runJob(c, jobs, func(ctx context.Context, j *job) (any, error) { return run(ctx, j, in) })
	}
}

// Room bounds how many things are done at once.
type Room struct {
	taken chan struct{}
	what  string
}

// NewRoom takes the things' name, in the plural.
func NewRoom(most int, what string) Room { return Room{make(chan struct{}, most), what} }

// Hold does one of them, or refuses at once.
func (r Room) Hold(do func() error) error {
	select {
	case r.taken <- struct{}{}:
		defer func() { <-r.taken }()
		return do()
	default:
		return fault.New(fault.Overloaded, "this console is busy with %d %s; try again when one has ended", cap(r.taken), r.what)
	}
}

type identity struct {
	Name      string `json:"name"`
	Anonymous bool   `json:"anonymous"`
}

func user(_ context.Context, c *Call, _ struct{}) (identity, error) {
	return identity{c.User.GetName(), c.User.GetName() == credential.Anonymous}, nil
}
