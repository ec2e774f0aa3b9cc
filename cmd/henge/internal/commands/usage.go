package commands

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/prices"
	"github.com/hengedb/henge/cmd/henge/internal/statement"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

var periods = map[string]hengev1.Period{"minute": hengev1.Period_PERIOD_MINUTE, "hour": hengev1.Period_PERIOD_HOUR, "day": hengev1.Period_PERIOD_DAY}

// usage is the command and its flags.
type usage struct {
	cmd             *cobra.Command
	request         hengev1.UsageRequest
	everywhere, hot bool
	format          string
	prices          optionalFlag
	limit           uint32
}

func usageCommand(flags *connection.Flags) *cobra.Command {
	u := &usage{cmd: &cobra.Command{
		Use:     "usage [TABLE]",
		Short:   "Show what tables have consumed and what they store, or their hottest keys",
		Example: "  henge usage --since 24h --by hour\n  henge usage --all-keyspaces --since 2024-01-01 --until 2024-02-01 --prices prices.txt --format csv\n  henge usage films --hot",
		Args:    takes(0, 1),
	}}
	own, now := u.cmd.Flags(), time.Now()
	moment := func(seconds *int64) func(string) error {
		return func(text string) (err error) {
			*seconds, err = statement.ParseMoment(text, now)
			return err
		}
	}
	own.Func("since", "start at this `time`: 90m or 7d ago, 2024-01-31, or 2024-01-31T09:00, in UTC", moment(&u.request.Since))
	own.Func("until", "stop before this `time` (default now)", moment(&u.request.Until))
	own.Func("by", "a line for each `minute|hour|day` (default one for the whole time)", func(text string) error {
		if u.request.Period = periods[text]; u.request.Period == hengev1.Period_PERIOD_UNSPECIFIED {
			return errors.New("use minute, hour or day")
		}
		return nil
	})
	own.StringVar(&u.request.Principal, "principal", "", "only the requests of this `name`")
	own.BoolVar(&u.everywhere, "all-keyspaces", false, "the tables of every keyspace")
	own.StringVar(&u.format, "format", "table", "table, csv or json")
	own.Var(&u.prices, "prices", "add money, from a `file` with lines of KEY = VALUE for currency, per_million_read_units, per_million_write_units and per_gib_month")
	own.BoolVar(&u.hot, "hot", false, "show the partition keys that have lately consumed most")
	own.Uint32Var(&u.limit, "limit", 10, "with --hot, the most `keys` of each table")
	u.cmd.RunE = connected(flags, u.run)
	return u.cmd
}

func (u *usage) run(c *call, args []string) error {
	if err := u.check(c, args); err != nil {
		return err
	}
	if c.JSON = c.JSON || u.format == "json"; !u.everywhere {
		u.request.Keyspace = c.Keyspace
	}
	if len(args) > 0 {
		u.request.Table = args[0]
	}
	if u.hot {
		return u.showHotKeys(c)
	}
	list, err := u.readPrices()
	if err != nil {
		return fmt.Errorf("--prices: %w", err)
	}
	s, err := statement.Gather(c.ctx, c.client.Capacity(), &u.request, list)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return c.printJSON(s)
	case u.format == "csv":
		_, err = c.fileOut().Write(s.CSV())
		return err
	default:
		return c.printGrids(s.Grids()...)
	}
}

func (u *usage) check(c *call, args []string) error {
	given := u.cmd.Flags().Changed
	switch {
	case !slices.Contains([]string{"table", "csv", "json"}, u.format):
		return fmt.Errorf("%.40q is not a format; use table, csv or json", u.format)
	case c.JSON && given("format") && u.format != "json":
		return fmt.Errorf("--json contradicts --format %s", u.format)
	case u.everywhere && (len(args) > 0 || given("keyspace")):
		return errors.New("--all-keyspaces takes no table and no --keyspace")
	case slices.Contains(args, "") || c.Keyspace == "" || given("principal") && u.request.Principal == "":
		return errors.New("the name of a table, keyspace or principal is empty; leave it out to see them all")
	case u.hot && slices.ContainsFunc([]string{"since", "until", "by", "principal", "prices"}, given):
		return errors.New("--hot shows the present, so it takes no --since, --until, --by, --principal or --prices")
	case given("limit") && (!u.hot || u.limit == 0):
		return errors.New("--limit is for --hot, and at least 1")
	case given("until") && u.request.Since >= u.request.Until:
		return errors.New("--since must be before --until; a duration counts back from now, and a date means its start")
	default:
		return nil
	}
}

func (u *usage) readPrices() (*prices.List, error) {
	if !u.prices.set {
		return nil, nil
	}
	file, err := os.Open(u.prices.text)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return prices.Read(file)
}

func (u *usage) showHotKeys(c *call) error {
	hot, err := c.client.Capacity().HotKeys(c.ctx, &hengev1.HotKeysRequest{Keyspace: u.request.Keyspace, Table: u.request.Table, Limit: u.limit})
	if err != nil {
		return err
	}
	if u.format == "csv" {
		_, err = c.fileOut().Write(statement.HotCSV(hot.GetKeys()))
		return err
	}
	return c.report(hot, statement.HotGrid(hot.GetKeys()))
}
