// Package completion tells shells what may follow on a command line. Cobra writes their scripts, and completes
// the names of commands and flags.
package completion

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
)

// choices has the values of flags, by "COMMAND --FLAG" where they differ between commands.
var choices = map[string]string{
	"--consistency":        "any one two three quorum all serial local_one local_quorum each_quorum",
	"--mode":               "ordered tunable",
	"--log-level":          "debug info warn error",
	"--log-format":         "text json",
	"bench --distribution": "uniform zipfian latest single",
	"export --format":      "jsonl csv dynamodb typed",
	"import --format":      "csv tsv json jsonl typed dynamodb",
	"usage --format":       "table csv json",
}

// Register gives completions to every command under root.
func Register(root *cobra.Command, flags *connection.Flags) {
	for _, set := range []*pflag.FlagSet{root.Flags(), root.PersistentFlags()} {
		set.VisitAll(func(flag *pflag.Flag) {
			if complete := ofFlag(root, flag.Name, flags); complete != nil {
				_ = root.RegisterFlagCompletionFunc(flag.Name, complete) // It fails only for a flag that has one already.
			}
		})
	}
	if root.ValidArgsFunction == nil && root.Runnable() && root.HasParent() {
		root.ValidArgsFunction = ofArguments(flags)
	}
	for _, command := range root.Commands() {
		Register(command, flags)
	}
}

func ofFlag(command *cobra.Command, name string, flags *connection.Flags) cobra.CompletionFunc {
	if name == "keyspace" {
		return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return ask(command, flags, keyspaces, typed)
		}
	}
	for _, key := range []string{command.Name() + " --" + name, "--" + name} {
		if values, ok := choices[key]; ok {
			return cobra.FixedCompletions(strings.Fields(values), cobra.ShellCompDirectiveNoFileComp)
		}
	}
	return nil
}

// ofArguments goes by the word that stands for the next argument in the command's usage line.
func ofArguments(flags *connection.Flags) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		word, parent, creates := placeholder(command.Use, len(args)), command.Parent().Name(), command.Name() == "create"
		switch {
		case word == "TABLE" && (parent != "table" || !creates):
			return ask(command, flags, tables, typed)
		case word == "KEYSPACE", word == "NAME" && parent == "keyspace" && !creates:
			return ask(command, flags, keyspaces, typed)
		case word == "NAME" && parent == "node":
			return ask(command, flags, nodes, typed)
		case word == "FILE", word == "DEST":
			return nil, cobra.ShellCompDirectiveDefault
		default:
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
	}
}

// placeholder returns "" past the last argument, unless that may be repeated.
func placeholder(usage string, position int) string {
	words := strings.Fields(usage)
	word := words[min(position+1, len(words)-1)]
	if position+1 >= len(words) && !strings.Contains(word, "...") {
		return ""
	}
	return strings.Trim(word, "[].")
}
