// Package seeded makes property tests repeatable. A test file imports it for its effect, and
// -rapid.seed still chooses another seed (0 for a random one).
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // Registers the flags set below.
)

func init() {
	for name, setting := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, setting); err != nil {
			panic(err)
		}
	}
}
