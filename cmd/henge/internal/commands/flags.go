package commands

import (
	"errors"
	"fmt"
	"time"

	"github.com/hengedb/henge/cmd/henge/internal/moment"
	"github.com/hengedb/henge/cmd/henge/internal/syntax"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
)

// ttlFlag is a time to live. Its seconds are nil until it is set.
type ttlFlag struct{ seconds *uint32 }

func (*ttlFlag) Type() string { return "duration" }

func (t *ttlFlag) String() string {
	if t.seconds == nil {
		return ""
	}
	return fmt.Sprintf("%ds", *t.seconds)
}

// Set refuses fractions of a second: rounded down to 0, one would mean never.
func (t *ttlFlag) Set(text string) error {
	ttl, err := moment.ParseDuration(text)
	if err != nil || ttl < 0 || ttl > limits.TTL || ttl%time.Second != 0 {
		return fmt.Errorf("use whole seconds with a unit, such as 90s, 12h or 30d, up to %dd; 0 means never", limits.TTL/moment.Day)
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

// parseCondition returns nil if the flag, which has that name, was left out.
func parseCondition(name string, flag optionalFlag, table *tabledef.Table) (*hengev1.Condition, error) {
	if !flag.set {
		return nil, nil
	}
	condition, err := syntax.ParseCondition(flag.text, table)
	if err != nil {
		return nil, fmt.Errorf("--%s, %w", name, err)
	}
	return condition, nil
}
