// Package version says which build of Henge this is.
package version

import (
	"cmp"
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// stamped is set by the Makefile, through the linker.
var stamped string

// String returns what make stamped, or else the module's version, which `go install` records.
func String() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(stamped, module, "(devel)")
}

// Command returns `version`, for a root that has the flag --json.
func Command() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show this program's version",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			asJSON, err := command.Flags().GetBool("json")
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(command.OutOrStdout()).Encode(map[string]string{"version": String(), "go": runtime.Version(), "platform": platform})
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "henge %s (%s, %s)\n", String(), runtime.Version(), platform)
			return err
		},
	}
}
