package schema

import (
	"maps"
	"unicode/utf8"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// relabel changes the settings that bear on no row: tags, options and deletion protection.
func relabel(d *hengev1.Table, change *hengev1.AlterTableRequest) {
	if change.DeletionProtection != nil {
		d.DeletionProtection = *change.DeletionProtection
	}
	for _, key := range change.DropTags {
		delete(d.Tags, key)
	}
	d.Tags, d.Options = merged(d.Tags, change.SetTags), merged(d.Options, change.SetOptions)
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
