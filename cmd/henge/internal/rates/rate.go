package rates

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/limits"
)

// rate is the value of --reads or --writes: none, N, or MIN:MAX.
type rate struct {
	// text is empty until the flag is set.
	text string
	// Both are 0 for none, and the same for N.
	least, most int64
	bounds      bool
}

func (*rate) Type() string     { return "rate" }
func (r *rate) String() string { return r.text }
func (r *rate) given() bool    { return r.text != "" }

func (r *rate) Set(text string) (err error) {
	if r.given() {
		return errors.New("it can be given only once")
	}
	if r.text = text; text == "none" {
		return nil
	}
	var least, most string
	if least, most, r.bounds = strings.Cut(text, ":"); !r.bounds {
		most = least
	}
	if r.least, err = parseUnits(least); err == nil {
		r.most, err = parseUnits(most)
	}
	return err
}

func parseUnits(text string) (int64, error) {
	// A number that is out of range parses as the nearest that is not.
	switch units, err := strconv.ParseInt(text, 10, 64); {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, errors.New("use whole units a second such as 500, or 10:500 for auto scaling, or none for no ceiling")
	case units < 0:
		return 0, errors.New("a rate cannot be negative")
	case units == 0:
		return 0, errors.New("a rate of 0 would refuse every request; give 1 or more, or none for no ceiling")
	case units > limits.Rate:
		return 0, fmt.Errorf("a rate is at most %d units a second; on demand, a table needs no limit at all", limits.Rate)
	default:
		return units, nil
	}
}
