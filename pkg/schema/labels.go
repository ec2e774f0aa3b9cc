package schema

import (
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// relabel changes the settings that bear on no stored row.
func relabel(stored *clusterv1.Table, change *hengev1.AlterTableRequest) error {
	d := stored.Definition
	if change.DeletionProtection != nil {
		d.DeletionProtection = *change.DeletionProtection
	}
	if change.DefaultTtlSeconds != nil {
		d.DefaultTtlSeconds = *change.DefaultTtlSeconds
	}
	for _, key := range change.DropTags {
		delete(d.Tags, key)
	}
	d.Tags = merged(d.Tags, change.SetTags)

	options := &d.Options
	if name := change.OptionsOfIndex; name != "" {
		i := slices.IndexFunc(stored.Indexes, func(ix *clusterv1.Index) bool { return ix.Definition.Name == name })
		if i < 0 {
			return fault.New(fault.IndexNotFound, "table %s has no index %.80q; see `henge table describe`", d.Name, name)
		}
		options = &stored.Indexes[i].Definition.Options
	}
	*options = WithOptions(*options, change.SetOptions)
	return CheckTTL(d.DefaultTtlSeconds)
}

// WithOptions returns options with some set, and those dropped whose new value is empty. It takes over the old.
func WithOptions(old, set map[string]string) map[string]string {
	options := merged(old, set)
	maps.DeleteFunc(options, func(_, text string) bool { return text == "" })
	return options
}

func merged(old, more map[string]string) map[string]string {
	if old == nil {
		return maps.Clone(more)
	}
	maps.Copy(old, more)
	return old
}

func checkTags(tags map[string]string) error {
	if len(tags) > limits.Tags {
		return fault.New(fault.LimitExceeded, "a table has at most %d tags, not %d", limits.Tags, len(tags))
	}
	for key, text := range tags {
		if key == "" || utf8.RuneCountInString(key) > limits.TagKeyLength || utf8.RuneCountInString(text) > limits.TagValueLength {
			return fault.New(fault.InvalidRequest, "tag %.40q needs a key of 1 to %d characters, and a value of at most %d", key, limits.TagKeyLength, limits.TagValueLength)
		}
	}
	return nil
}

// CheckDroppable refuses a table that has deletion protection.
func (t *Table) CheckDroppable() error {
	if t.Definition.DeletionProtection {
		return fault.New(fault.Protected, "table %s has deletion protection; turn that off first, with `henge table alter %s --protect=false`", t.FullName(), t.Definition.Name)
	}
	return nil
}

// CheckRestored refuses a table whose rows are still being restored.
func (t *Table) CheckRestored() error {
	if t.Definition.Restoring {
		return fault.New(fault.TableRestoring, "table %s is being restored from a backup; if that was cut short, restore it again or drop it", t.FullName())
	}
	return nil
}
