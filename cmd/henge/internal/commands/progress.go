package commands

import (
	"fmt"
	"io"
	"time"

	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

const (
	// A wait asks often at first, when a small cluster may be done at any moment.
	firstPoll, slowestPoll = 50 * time.Millisecond, 2 * time.Second
	// logInterval keeps hours of progress from filling a log file.
	logInterval = 5 * time.Second
	// stallTime is how long the same progress is shown before it comes with advice.
	stallTime = time.Minute
)

// progress is one line that a terminal rewrites, and that anything else gets now and then.
type progress struct {
	out   io.Writer
	line  string
	shown time.Time
}

func (p *progress) show(line string) {
	switch {
	case line == p.line:
		return
	case terminal.Is(p.out):
		fmt.Fprint(p.out, "\r\x1b[K", terminal.Escape(line))
	case time.Since(p.shown) >= logInterval:
		fmt.Fprintln(p.out, terminal.Escape(line))
	default:
		return
	}
	p.line, p.shown = line, time.Now()
}

func (p *progress) clear() {
	if p.line != "" && terminal.Is(p.out) {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

// await follows a change that the cluster makes by itself, until left has nothing to say of its status.
func (c *call) await(request *hengev1.StatusRequest, left func(*hengev1.StatusResponse) string) error {
	return c.follow("The cluster goes on with the change; `henge status` shows it.", func() (string, error) {
		status, err := c.client.Cluster().Status(c.ctx, request)
		if fault.Is(err, fault.PermissionDenied) {
			return "", fmt.Errorf("the change has begun and goes on, but cannot be followed (--no-wait does not try): %w", err)
		}
		if err != nil {
			return "", err
		}
		return left(status), nil
	})
}

// follow shows the lines that poll returns, until an empty one, and says goesOn if it is interrupted. It outlasts
// the loss of a gateway or a router, as the change does.
func (c *call) follow(goesOn string, poll func() (string, error)) error {
	display := progress{out: c.errOut}
	defer display.clear()
	last, changed := "", time.Now()
	for pause := firstPoll; ; pause = min(pause+pause/4, slowestPoll) {
		line, err := poll()
		if fault.Transient(err) {
			line = "waiting for the cluster to answer"
		} else if err != nil {
			return err
		}
		switch {
		case line == "":
			return nil
		case line != last:
			last, changed = line, time.Now()
		case time.Since(changed) > stallTime:
			line += " (`henge status` shows the moves, and any node that is down or full)"
		}
		display.show(line)
		select {
		case <-c.ctx.Done():
			display.clear()
			fmt.Fprintln(c.errOut, goesOn)
			return c.ctx.Err()
		case <-time.After(pause):
		}
	}
}
