package schema

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/value"
)

const (
	defaultRetention, minRetention, maxRetention = 24 * 60 * 60, 60, 365 * 24 * 60 * 60
	defaultStaleness, maxStaleness               = 1000, 60 * 60 * 1000
	// An expiry time that is this far past is more likely in the wrong unit than meant.
	longPast = 5 * 365 * 24 * time.Hour
)

// Configure changes a stored table's settings, in a given revision. A table that is new has no rows whose
// expiry must be looked at.
func Configure(stored *clusterv1.Table, change *hengev1.AlterTableRequest, revision uint64, now time.Time, isNew bool) error {
	d := stored.Definition
	if err := relabel(stored, change); err != nil {
		return err
	}
	switch {
	case change.Stream != nil && change.DropStream, change.Expiry != nil && change.DropExpiry, change.Cache != nil && change.DropCache:
		return fault.New(fault.InvalidRequest, "a stream, expiry or cache cannot be both set and dropped")
	case change.DropStream:
		d.Stream, stored.StreamId, stored.StreamCreated = nil, 0, 0
	case change.Stream == nil:
	case d.Stream == nil:
		d.Stream = &hengev1.Stream{RetentionSeconds: cmp.Or(change.Stream.RetentionSeconds, defaultRetention), Images: change.Stream.Images}
		stored.StreamId, stored.StreamCreated = revision, now.UnixMicro()
	case cmp.Or(change.Stream.Images, d.Stream.Images) != d.Stream.Images:
		return fault.New(fault.InvalidRequest, "a stream's images are fixed when it is turned on; turn it off first")
	default:
		d.Stream.RetentionSeconds = cmp.Or(change.Stream.RetentionSeconds, d.Stream.RetentionSeconds)
	}
	if change.DropExpiry {
		d.Expiry, stored.ExpiryId = nil, 0
	} else if change.Expiry != nil && (d.Expiry == nil || change.Expiry.Column != d.Expiry.Column) {
		d.Expiry, stored.ExpiryId = &hengev1.Expiry{Column: change.Expiry.Column, Status: firstStatus(isNew)}, revision
	}
	if change.DropCache {
		d.Cache = nil
	} else if change.Cache != nil {
		d.Cache = &hengev1.Cache{StalenessMillis: cmp.Or(change.Cache.StalenessMillis, d.Cache.GetStalenessMillis(), defaultStaleness)}
	}
	return Check(stored)
}

func firstStatus(isNew bool) *hengev1.IndexStatus {
	if isNew {
		return &hengev1.IndexStatus{Progress: 1}
	}
	return &hengev1.IndexStatus{Building: true}
}

func (t *Table) compileSettings() (err error) {
	switch d := t.Definition; {
	case d.GetStream() != nil && !t.Ordered():
		return t.needsOrder("a change stream")
	case d.GetStream() != nil && (d.Stream.RetentionSeconds < minRetention || d.Stream.RetentionSeconds > maxRetention):
		return fault.New(fault.InvalidRequest, "a stream's retention is from a minute to a year, not %d seconds", d.Stream.RetentionSeconds)
	case hengev1.Images_name[int32(d.GetStream().GetImages())] == "":
		return fault.New(fault.InvalidRequest, "a stream's images %d are unknown; use NEW, OLD or KEYS_ONLY, or leave them out for both rows", d.Stream.Images)
	case d.GetCache().GetStalenessMillis() > maxStaleness:
		return fault.New(fault.InvalidRequest, "a cache's staleness is at most an hour, not %d milliseconds", d.Cache.StalenessMillis)
	case d.GetExpiry() == nil:
		return nil
	case !t.Ordered():
		return t.needsOrder("expiry by a column")
	}
	if t.ExpiresBy, err = t.Column(t.Definition.Expiry.Column); err != nil {
		return err
	}
	if kind := t.ExpiresBy.Type.Kind; t.ExpiresBy.Role != Regular || kind != value.Any && kind != value.Timestamp && !kind.Numeric() {
		return fault.New(fault.InvalidRequest, "rows cannot expire by column %q: it must hold a number or a timestamp, and be neither static nor in the key", t.ExpiresBy.Name)
	}
	return nil
}

// needsOrder refuses something on a tunable table, with the command that makes an ordered one like it.
func (t *Table) needsOrder(what string) error {
	return fault.New(fault.InvalidRequest, "table %s is tunable, and %s needs an ordered table. Make one, and copy the rows with `henge export` and `henge import`: %s",
		t.FullName(), what, strings.Join(t.createCommand(), " "))
}

func (t *Table) createCommand() []string {
	d := t.Definition
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	// A flag's columns are a line of CSV.
	item := func(name string) string {
		if strings.ContainsAny(name, ",\"\r\n") {
			name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
		return quote(name)
	}
	words, flags := []string{d.Name + "_ordered"}, []string{"--mode ordered --keyspace", d.Keyspace}
	for _, column := range d.Columns {
		if words = append(words, quote(column.Name+":"+column.Type)); column.IsStatic {
			flags = append(flags, "--static", item(column.Name))
		}
	}
	for _, name := range d.PartitionKey {
		flags = append(flags, "--key", item(name))
	}
	for _, column := range d.ClusteringKey {
		if flags = append(flags, "--sort", item(column.Name)); column.Descending {
			flags = append(flags, "--descending", item(column.Name))
		}
	}
	if d.Open {
		flags = append(flags, "--open")
	}
	if d.DefaultTtlSeconds > 0 {
		flags = append(flags, fmt.Sprintf("--ttl %ds", d.DefaultTtlSeconds))
	}
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(strings.TrimPrefix(word, "'"), "-") }) {
		return slices.Concat([]string{"henge table create"}, flags, []string{"--"}, words)
	}
	return slices.Concat([]string{"henge table create"}, words, flags)
}

// NoStream says why the table has no stream to read, and what to do.
func (t *Table) NoStream() error {
	switch {
	case t.IndexOf != nil:
		return fault.New(fault.InvalidRequest, "a view has no stream; follow its table %s", t.IndexOf.Base.FullName())
	case !t.Ordered():
		return t.needsOrder("a change stream")
	default:
		return fault.New(fault.InvalidRequest, "table %s has no stream; turn it on with `henge table alter %s --stream`", t.FullName(), t.Definition.Name)
	}
}

// Retention is how long the table's stream keeps a change, or 0 without one.
func (t *Table) Retention() time.Duration {
	return time.Duration(t.Definition.GetStream().GetRetentionSeconds()) * time.Second
}

// Deadline returns when a stored row is to be deleted by the table's expiry column, in microseconds since
// 1970, or 0 for never.
func (t *Table) Deadline(stored record.Record, now int64) int64 {
	if t.ExpiresBy == nil {
		return 0
	}
	cells := t.ExpiresBy.cellsIn(stored.Cells)
	if len(cells) == 0 {
		return 0
	}
	var seconds float64
	switch v := cells[0].Value; {
	case v.Kind() == value.Timestamp:
		seconds = float64(v.Integer()) / 1e3
	case v.Kind().Numeric():
		if converted, err := (value.Type{Kind: value.Double}).Conform(v); err == nil {
			seconds = converted.Float64()
		}
	}
	// A value that has itself expired by then says nothing.
	micros := math.Ceil(seconds * 1e6)
	if expiry := cells[0].Expiry; micros > float64(now-longPast.Microseconds()) && micros < 1<<62 && (expiry == 0 || int64(micros) <= expiry) {
		return int64(micros)
	}
	return 0
}
