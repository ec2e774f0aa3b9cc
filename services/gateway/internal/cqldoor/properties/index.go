package properties

import (
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// IndexOptionPrefix comes before the name of each option that a statement gave an index.
const IndexOptionPrefix = prefix + "option."

// IndexOptions describes an index as system_schema.indexes does. Only a CUSTOM one has a class. The options include
// that, as class_name, and the target.
func IndexOptions(ix *layout.Index) (kind, class, target string, options map[string]string) {
	switch target = syntax.QuoteName(ix.Column.Name); {
	case ix.Part != hengev1.Part_PART_UNSPECIFIED:
		target = strings.ToLower(strings.TrimPrefix(ix.Part.String(), "PART_")) + "(" + target + ")"
	case ix.Column.Type.Collection():
		target = "full(" + target + ")"
	}
	options = map[string]string{}
	for option, text := range ix.Options {
		if name, is := strings.CutPrefix(option, IndexOptionPrefix); is {
			options[name] = text
		}
	}
	if options["target"] = target; !ix.Attached {
		return "COMPOSITES", "", target, options
	}
	options["class_name"] = ix.Options[layout.AttachedOption]
	return "CUSTOM", options["class_name"], target, options
}
