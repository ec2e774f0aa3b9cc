package rates

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// apply makes changes, separated by semicolons, to a table that is on demand.
func apply(changes string) (c *hengev1.Capacity, err error) {
	for change := range strings.SplitSeq(changes, ";") {
		var flags Flags
		set := pflag.NewFlagSet("", pflag.ContinueOnError)
		set.SetOutput(io.Discard)
		flags.Register(set)
		if err = set.Parse(strings.Fields(change)); err == nil {
			c, err = flags.Capacity(c)
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

const (
	fixed  = "--provisioned --reads 100 --writes 50;"
	scaled = "--auto-scaled --reads 1:9 --writes 2:8 --target 50 --scale-down-after 5s;"
)

func TestWhatIsLeftOutIsKept(t *testing.T) {
	for changes, want := range map[string]string{
		"--writes 5":                                  "on demand, up to 5 write units a second",
		"--writes 5; --on-demand --reads 2000":        "on demand, up to 2,000 read and 5 write units a second",
		"--writes 5 --reads 7; --writes none":         "on demand, up to 7 read units a second",
		"--writes 5; --on-demand":                     "on demand",
		fixed + "--writes 7":                          "provisioned at 100 read and 7 write units a second",
		fixed + "--provisioned --reads 7":             "provisioned at 7 read and 50 write units a second",
		fixed + "--on-demand":                         "on demand",
		fixed + "--on-demand --reads 3 --writes none": "on demand, up to 3 read units a second",
		"--auto-scaled --reads 1:9 --writes 2:2":      "auto scaled within 1 to 9 read and 2 write units a second, toward 70% use, and down after 1m0s",
		scaled + "--reads 3:4":                        "auto scaled within 3 to 4 read and 2 to 8 write units a second, toward 50% use, and down after 5s",
		scaled + "--target 90":                        "auto scaled within 1 to 9 read and 2 to 8 write units a second, toward 90% use, and down after 5s",
	} {
		c, err := apply(changes)
		require.NoError(t, err, changes)
		require.Equal(t, want, Describe(c), changes)
	}
}

func TestRefusalsGiveTheCause(t *testing.T) {
	for changes, cause := range map[string]string{
		"--reads -5":                        "cannot be negative",
		"--reads -99999999999999999999":     "cannot be negative",
		"--reads 0":                         "would refuse every request",
		"--reads 1000000001":                "at most 1000000000",
		"--reads 99999999999999999999":      "at most 1000000000",
		"--reads 1.5":                       "whole units",
		"--reads=":                          "whole units",
		"--reads 1:":                        "whole units",
		"--reads 1 --reads 2":               "only once",
		"--reads 1:5":                       "need --auto-scaled",
		"--provisioned --on-demand":         "one mode",
		"--provisioned --reads 5":           "lacks --writes N",
		"--target 50":                       "not on demand",
		fixed + "--on-demand --reads 5":     "lacks --writes N or none",
		fixed + "--reads none":              "needs --on-demand",
		fixed + "--auto-scaled":             "lacks --reads MIN:MAX",
		fixed + "--scale-down-after 5s":     "not provisioned",
		scaled + "--reads 5":                "MIN:MAX, not 5",
		scaled + "--writes 9:3":             "above the maximum",
		scaled + "--target 0":               "cannot be 0",
		scaled + "--target 100":             "from 10 to 95",
		scaled + "--scale-down-after 500ms": "whole seconds",
		scaled + "--scale-down-after -5s":   "whole seconds",
	} {
		_, err := apply(changes)
		require.ErrorContains(t, err, cause, changes)
	}
}
