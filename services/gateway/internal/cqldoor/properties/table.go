// Package properties keeps what CQL says of a keyspace, table or index and Henge has no use for, and shows it back.
// Any door can set the options that hold it, so one that cannot be read counts as absent.
package properties

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
)

// prefix sets CQL's options apart from any other's.
const prefix = "cql."

// DefaultTTL is the one property of a table that Henge acts on.
const DefaultTTL = "default_time_to_live"

// Property is one of a table or a view.
type Property struct {
	Name  string
	Type  value.Type
	Value value.Value
	// Unlisted is set if system_schema has null in place of this value.
	Unlisted bool
}

var (
	textMap = cqltype.Of(value.Map, cqltype.Text, cqltype.Text).Whole()
	blobMap = cqltype.Of(value.Map, cqltype.Text, cqltype.Blob).Whole()
)

// definition has a property's default as it would be stored: a map in JSON, and anything else as plain text.
type definition struct {
	name     string
	of       value.Type
	standard string
	// quiet makes the default Unlisted.
	quiet bool
}

// definitions are in DESCRIBE's order.
var definitions = []definition{
	{"additional_write_policy", cqltype.Text, "99p", false},
	{"allow_auto_snapshot", cqltype.Boolean, "true", true},
	{"bloom_filter_fp_chance", cqltype.Double, "0.01", false},
	{"caching", textMap, `{"keys":"ALL","rows_per_partition":"NONE"}`, false},
	{"cdc", cqltype.Boolean, "false", true},
	{"comment", cqltype.Text, "", false},
	{"compaction", textMap, `{"class":"org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy","max_threshold":"32","min_threshold":"4"}`, false},
	{"compression", textMap, `{"chunk_length_in_kb":"16","class":"org.apache.cassandra.io.compress.LZ4Compressor"}`, false},
	{"memtable", cqltype.Text, "default", true},
	{"crc_check_chance", cqltype.Double, "1", false},
	{DefaultTTL, cqltype.Int, "0", false},
	{"extensions", blobMap, "{}", false},
	{"gc_grace_seconds", cqltype.Int, "864000", false},
	{"incremental_backups", cqltype.Boolean, "true", true},
	{"max_index_interval", cqltype.Int, "2048", false},
	{"memtable_flush_period_in_ms", cqltype.Int, "0", false},
	{"min_index_interval", cqltype.Int, "128", false},
	{"read_repair", cqltype.Text, "BLOCKING", false},
	{"speculative_retry", cqltype.Text, "99p", false},
}

var defaults = func() []Property {
	all := make([]Property, len(definitions))
	for i, d := range definitions {
		all[i] = Property{Name: d.name, Type: d.of, Value: d.read(d.standard), Unlisted: d.quiet}
	}
	return all
}()

// read returns nil if the text is no value of the property.
func (d definition) read(text string) value.Value {
	parse := cqltype.Parse
	if d.of.Kind == value.Map {
		parse = func(t value.Type, text string) (value.Value, error) { return cqltype.FromJSON(t, []byte(text)) }
	}
	if v, err := parse(d.of, text); err == nil && !cqltype.IsNull(v) {
		return v
	}
	return nil
}

// Table returns every property of a table or a view, in DESCRIBE's order. DESCRIBE leaves out a view's DefaultTTL.
func Table(t *layout.Table) []Property {
	all, options := slices.Clone(defaults), Options(t)
	for i, d := range definitions {
		text := options[prefix+d.name]
		if d.name == DefaultTTL {
			text = strconv.Itoa(int(t.Stored.Definition.DefaultTtlSeconds))
		}
		if text == "" || text == d.standard {
			continue
		}
		if v := d.read(text); v != nil {
			all[i].Value, all[i].Unlisted = v, false
		}
	}
	return all
}

// Options returns those that the core keeps for a table or a view.
func Options(t *layout.Table) map[string]string {
	if t.View() {
		return t.Stored.IndexOf.Definition.Options
	}
	return t.Stored.Definition.Options
}

// Encode returns the JSON in which an option holds a map or a struct of plain fields.
func Encode(v any) string {
	text, _ := json.Marshal(v) // Those never fail.
	return string(text)
}
