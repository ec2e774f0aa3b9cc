package commands

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
)

// modeFlag is a table's mode.
type modeFlag hengev1.Mode

func (*modeFlag) Type() string { return "mode" }

func (m *modeFlag) String() string {
	if *m == 0 {
		return ""
	}
	return strings.ToLower(strings.TrimPrefix(hengev1.Mode(*m).String(), "MODE_"))
}

func (m *modeFlag) Set(name string) error {
	if name != "tunable" {
		return errors.New("the only mode is tunable")
	}
	*m = modeFlag(hengev1.Mode_MODE_TUNABLE)
	return nil
}

// ttlFlag is a time to live. Its seconds are nil until it is set.
type ttlFlag struct{ seconds *uint32 }

const day = 24 * time.Hour

func (*ttlFlag) Type() string { return "duration" }

func (t *ttlFlag) String() string {
	if t.seconds == nil {
		return ""
	}
	return fmt.Sprintf("%ds", *t.seconds)
}

// Set refuses fractions of a second: rounded down to 0, one would mean never.
func (t *ttlFlag) Set(text string) error {
	ttl, err := time.ParseDuration(text)
	if days, isDays := strings.CutSuffix(text, "d"); isDays {
		var count uint64
		count, err = strconv.ParseUint(days, 10, 16)
		ttl = time.Duration(count) * day
	}
	if err != nil || ttl < 0 || ttl > limits.TTL || ttl%time.Second != 0 {
		return fmt.Errorf("use whole seconds with a unit, such as 90s, 12h or 30d, up to %dd; 0 means never", limits.TTL/day)
	}
	t.seconds = new(uint32(ttl / time.Second))
	return nil
}

// optionalFlag tells a flag that was left out from one that is empty.
type optionalFlag struct {
	text string
	set  bool
}

func (*optionalFlag) Type() string { return "value" }

func (o *optionalFlag) String() string { return o.text }

func (o *optionalFlag) Set(text string) error {
	if o.set {
		return errors.New("it can be given only once")
	}
	o.text, o.set = text, true
	return nil
}

// writeFlags says when a write happened and how long it lasts.
type writeFlags struct {
	ttl       ttlFlag
	timestamp *int64
}

func (w *writeFlags) registerTimestamp(cmd *cobra.Command) {
	cmd.Flags().Func("timestamp", "the write's time, in `microseconds` since 1970; the latest write wins (default now)", func(text string) error {
		micros, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return errors.New("use microseconds since 1970")
		}
		w.timestamp = &micros
		return nil
	})
}

func (w *writeFlags) register(cmd *cobra.Command) {
	w.registerTimestamp(cmd)
	cmd.Flags().Var(&w.ttl, "ttl", "how long the values last, such as 90s, 12h or 30d; 0 means for ever (default the table's)")
}

func (w *writeFlags) options() *hengev1.WriteOptions {
	return &hengev1.WriteOptions{Timestamp: w.timestamp, TtlSeconds: w.ttl.seconds}
}
