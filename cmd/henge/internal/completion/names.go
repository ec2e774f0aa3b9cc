package completion

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

// patience is how long the Tab key may hang when the cluster does not answer.
const patience = 2 * time.Second

// plain names are the only ones offered, since bash expands what it is given.
var plain = regexp.MustCompile(`^[\w.:-]+$`)

// lister returns nothing if the cluster refuses: a shell has no place for an error.
type lister func(ctx context.Context, db *client.Client, keyspace string) []string

func ask(command *cobra.Command, flags *connection.Flags, list lister, typed string) ([]string, cobra.ShellCompDirective) {
	db, err := flags.Dial()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer db.Close()
	ctx, cancel := context.WithTimeout(command.Root().Context(), patience)
	defer cancel()
	names := slices.DeleteFunc(list(ctx, db, flags.Keyspace), func(name string) bool { return !strings.HasPrefix(name, typed) || !plain.MatchString(name) })
	return names, cobra.ShellCompDirectiveNoFileComp
}

func tables(ctx context.Context, db *client.Client, keyspace string) []string {
	listed, _ := db.Schema().ListTables(ctx, &hengev1.ListTablesRequest{Keyspace: keyspace})
	return append(listed.GetTables(), listed.GetViews()...)
}

func keyspaces(ctx context.Context, db *client.Client, _ string) (names []string) {
	listed, _ := db.Schema().ListKeyspaces(ctx, &hengev1.ListKeyspacesRequest{})
	for _, keyspace := range listed.GetKeyspaces() {
		names = append(names, keyspace.GetName())
	}
	return names
}

func nodes(ctx context.Context, db *client.Client, _ string) (names []string) {
	status, _ := db.Cluster().Status(ctx, &hengev1.StatusRequest{NodesOnly: true})
	for _, node := range status.GetNodes() {
		names = append(names, node.GetName())
	}
	return names
}
