package commands

import (
	"errors"

	"github.com/spf13/cobra"
)

// indexFlags has a query, a scan or an export go through an index.
type indexFlags struct {
	index     string
	wholeRows bool
}

func (f *indexFlags) register(cmd *cobra.Command) {
	cmd.Flags().Func("index", "read the index of this `name`, by its keys and in its order", func(name string) error {
		if f.index = name; name == "" {
			return errors.New("name an index, or leave the flag out")
		}
		return nil
	})
	cmd.Flags().BoolVar(&f.wholeRows, "whole-rows", false, "fetch from the table what the index or view does not hold")
}
