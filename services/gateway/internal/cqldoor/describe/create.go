package describe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/properties"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/system"
)

const indent = "\n    "

func fullName(keyspace, name string) string {
	return syntax.QuoteName(keyspace) + "." + syntax.QuoteName(name)
}

func modeProperty(mode hengev1.Mode) string {
	return "mode = " + syntax.QuoteText(strings.ToLower(strings.TrimPrefix(mode.String(), "MODE_")))
}

// mapLiteral puts the class first, if there is one.
func mapLiteral(entries map[string]string) string {
	var written []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		at := len(written)
		if key == "class" {
			at = 0
		}
		written = slices.Insert(written, at, syntax.QuoteText(key)+": "+syntax.QuoteText(entries[key]))
	}
	return "{" + strings.Join(written, ", ") + "}"
}

func createKeyspace(k *core.Keyspace) string {
	name, replication, mode := syntax.QuoteName(k.Name), system.Replication(k), ""
	replication["class"] = strings.TrimPrefix(replication["class"], properties.StrategyPackage)
	if k.Name == schema.DefaultKeyspace {
		name = "IF NOT EXISTS " + name // `henge up` makes it.
	}
	if k.DefaultMode != hengev1.Mode_MODE_UNSPECIFIED {
		mode = " AND " + modeProperty(k.DefaultMode)
	}
	return fmt.Sprintf("CREATE KEYSPACE %s WITH replication = %s  AND durable_writes = %t%s;", name, mapLiteral(replication), properties.DurableWrites(k), mode)
}

func createType(keyspace string, t value.Type) string {
	fields := system.FieldTypes(t)
	for i, name := range t.Fields {
		fields[i] = indent + syntax.QuoteName(name) + " " + fields[i]
	}
	return fmt.Sprintf("CREATE TYPE %s (%s\n);", fullName(keyspace, t.Name), strings.Join(fields, ","))
}

func createIndex(t *layout.Table, ix *layout.Index) string {
	_, class, target, options := properties.IndexOptions(ix)
	on := fmt.Sprintf("INDEX %s ON %s (%s)", syntax.QuoteName(ix.Name), fullName(t.Keyspace, t.Name), target)
	if class == "" {
		return "CREATE " + on + ";"
	}
	on += " USING " + syntax.QuoteText(class)
	delete(options, "target")
	if delete(options, "class_name"); len(options) > 0 {
		on += " WITH OPTIONS = " + mapLiteral(options)
	}
	return "CREATE CUSTOM " + on + ";"
}
