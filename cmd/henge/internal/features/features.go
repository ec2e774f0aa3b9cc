// Package features reads a table's stream, expiry, cache and deletion protection from flags, and puts them in words.
package features

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/moment"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Flags is a change to them. What the flags leave out stays as it is.
type Flags struct {
	// Change has only their fields.
	Change hengev1.AlterTableRequest
}

// Register adds the flags that turn each on, or change it.
func (f *Flags) Register(cmd *cobra.Command) {
	own, change := cmd.Flags(), &f.Change
	own.BoolFunc("stream", "keep the table's changes, for henge tail", switchOn(func() { ensure(&change.Stream) }))
	own.Func("retention", "turn the stream on, and keep each change for this `duration`, from 1m to 365d (at first 24h)", func(text string) (err error) {
		ensure(&change.Stream).RetentionSeconds, err = count(text, time.Second, time.Minute, 365*moment.Day)
		return err
	})
	own.Func("expire-by", "delete each row at the time in this `column`: a timestamp, or seconds since 1970", func(column string) error {
		change.Expiry = &hengev1.Expiry{Column: column}
		return nil
	})
	own.BoolFunc("cache", "have gateways keep the rows that are read at one or local_one", switchOn(func() { ensure(&change.Cache) }))
	own.Func("staleness", "turn the cache on, and let it be this `duration` behind the table, from 1ms to 1h (at first 1s)", func(text string) (err error) {
		ensure(&change.Cache).StalenessMillis, err = count(text, time.Millisecond, time.Millisecond, time.Hour)
		return err
	})
	own.BoolFunc("protect", "refuse to drop the table, until it is altered with --protect=false", func(text string) error {
		protect, err := strconv.ParseBool(text)
		change.DeletionProtection = &protect
		return err
	})
}

// RegisterOff adds those that turn each off.
func (f *Flags) RegisterOff(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.Change.DropStream, "no-stream", false, "turn the stream off, which deletes its changes and ends its cursors")
	cmd.Flags().BoolVar(&f.Change.DropExpiry, "no-expiry", false, "stop deleting rows by a column")
	cmd.Flags().BoolVar(&f.Change.DropCache, "no-cache", false, "turn the cache off")
	for on, off := range map[string]string{"stream": "no-stream", "retention": "no-stream", "expire-by": "no-expiry", "cache": "no-cache", "staleness": "no-cache"} {
		cmd.MarkFlagsMutuallyExclusive(on, off)
	}
}

// switchOn refuses --stream=false, which would seem to have turned it off.
func switchOn(turnOn func()) func(string) error {
	return func(text string) error {
		if text != "true" {
			return errors.New("it takes no value; `henge table alter` has --no-stream and --no-cache")
		}
		turnOn()
		return nil
	}
}

func ensure[T any](setting **T) *T {
	if *setting == nil {
		*setting = new(T)
	}
	return *setting
}

// count returns a duration in whole units. It never gives 0, which the API would take for its default.
func count(text string, unit, least, most time.Duration) (uint32, error) {
	duration, err := moment.ParseDuration(text)
	if err != nil || duration < least || duration > most || duration%unit != 0 {
		return 0, fmt.Errorf("use a time with a unit, from %s to %s, in steps of %s", moment.FormatDuration(least), moment.FormatDuration(most), unit)
	}
	return uint32(duration / unit), nil
}

// Describe has a line for each.
func Describe(table *hengev1.Table) [][]string {
	stream, expiry, cache := "off", "off", "off"
	if s := table.GetStream(); s != nil {
		stream = "on, keeps changes for " + moment.FormatDuration(time.Duration(s.GetRetentionSeconds())*time.Second)
	}
	if e := table.GetExpiry(); e != nil {
		if expiry = "by column " + e.GetColumn(); e.GetStatus().GetBuilding() {
			expiry += fmt.Sprintf(", %d%% of the older rows looked at", int(100*e.GetStatus().GetProgress()))
		}
	}
	if c := table.GetCache(); c != nil {
		cache = "on, stale by at most " + moment.FormatDuration(time.Duration(c.GetStalenessMillis())*time.Millisecond)
	}
	lines := [][]string{{"stream", stream}, {"expiry", expiry}, {"cache", cache}}
	if table.GetDeletionProtection() {
		lines = append(lines, []string{"protected", "it cannot be dropped"})
	}
	for _, key := range slices.Sorted(maps.Keys(table.GetTags())) {
		lines = append(lines, []string{"tag", key + "=" + table.GetTags()[key]})
	}
	return lines
}
