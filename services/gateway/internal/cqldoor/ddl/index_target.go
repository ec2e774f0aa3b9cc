package ddl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/properties"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

var errVectorIndex = refusal.Invalid("Henge stores vectors, but has no index of them and no vector search")

// defineIndex returns one without a name.
func defineIndex(t *layout.Table, s *syntax.CreateIndex) (ix *layout.Index, err error) {
	ix = &layout.Index{}
	if ix.Options, err = indexOptions(s); err != nil {
		return nil, err
	}
	if len(s.Targets) != 1 {
		return nil, refusal.Invalid("An index is of exactly one column")
	}
	c := declared(t, s.Targets[0].Column)
	switch ix.Column, ix.Attached = c, ix.Options != nil; {
	case c == nil:
		return nil, undefined(t, s.Targets[0].Column)
	case t.Counters():
		return nil, refusal.Invalid("Secondary indexes on counter tables aren't supported")
	case c.Type.Holds(value.Duration):
		return nil, refusal.Invalid("Secondary indexes are not supported on columns that hold durations")
	case c.Type.Dimension > 0:
		return nil, errVectorIndex
	case c.Role == layout.PartitionKey && len(t.Partition) == 1:
		return nil, refusal.Invalid("Cannot create secondary index on the only partition key column %s", c.Name)
	case c.Elementwise() && !c.Type.Collection():
		return nil, refusal.Invalid("Cannot create index on non-frozen user type column %s", c.Name)
	case ix.Attached && c.Type.Kind == value.Blob:
		return nil, refusal.Invalid("A storage-attached index cannot be of a blob")
	}
	ix.Part, err = indexedPart(c, s.Targets[0].Call)
	return ix, err
}

func indexedPart(c *layout.Column, call string) (hengev1.Part, error) {
	takes := []string{""}
	switch {
	case !c.Type.Collection():
	case c.Type.Frozen:
		takes = []string{"full"}
	case c.Type.Kind == value.Map:
		call, takes = cmp.Or(call, "values"), []string{"keys", "values", "entries"}
	default:
		call, takes = cmp.Or(call, "values"), []string{"values"}
	}
	if !slices.Contains(takes, call) {
		return 0, refusal.Invalid("Column %s is of type %s, so an index of it takes %s", c.Name, cqltype.Name(c.Type), cmp.Or(strings.Join(takes, "(), "), "no full(), keys(), values() or entries")+"()")
	}
	return hengev1.Part(hengev1.Part_value["PART_"+strings.ToUpper(call)]), nil
}

// exactMatching has the options of a storage-attached index, at the values that leave text as it is.
var exactMatching = map[string]string{"case_sensitive": "true", "normalize": "false", "ascii": "false"}

// indexOptions returns nil for Cassandra's older kind.
func indexOptions(s *syntax.CreateIndex) (map[string]string, error) {
	given, err := properties.Map(s.Properties, "options")
	if err := cmp.Or(properties.Known(s.Properties, "options"), err); err != nil {
		return nil, err
	}
	switch class := strings.ToLower(s.Class); {
	case !s.Custom && (class == "" || class == "legacy_local_table") && len(s.Properties) > 0:
		return nil, refusal.Invalid("Cannot specify options for a non-CUSTOM index")
	case !s.Custom && (class == "" || class == "legacy_local_table"):
		return nil, nil
	case strings.HasSuffix(class, "sasiindex"):
		return nil, refusal.Invalid("Henge has no SASI indexes; use 'sai'")
	case class != "sai" && class != "storageattachedindex" && s.Class != "org.apache.cassandra.index.sai.StorageAttachedIndex":
		return nil, misconfigured("Henge has no index class %.200q; use 'sai', or leave out CUSTOM and USING", s.Class)
	}
	options := map[string]string{layout.AttachedOption: s.Class}
	for name, text := range given {
		switch exact, known := exactMatching[name]; {
		case name == "similarity_function":
			return nil, errVectorIndex
		case !known:
			return nil, misconfigured("Option %.80q is not understood by StorageAttachedIndex", name)
		case !strings.EqualFold(text, exact):
			return nil, refusal.Invalid("Henge's indexes match text exactly, so %s can only be %s", name, exact)
		}
		options[properties.IndexOptionPrefix+name] = text
	}
	return options, nil
}
