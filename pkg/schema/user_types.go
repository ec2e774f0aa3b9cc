package schema

import (
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// UserTypes is those of a keyspace. Each table has them spelled out too, so that its definition is all that a row needs.
type UserTypes []value.Type

// ParseUserTypes takes them as a keyspace stores them.
func ParseUserTypes(stored []string) (types UserTypes, err error) {
	types = make(UserTypes, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		types[i], err = value.ParseType(stored[i])
	}
	return types, err
}

// Find returns the position of a type, or -1.
func (u UserTypes) Find(name string) int {
	return slices.IndexFunc(u, func(t value.Type) bool { return t.Name == name })
}

// Adopt returns a type with the keyspace's own version of each user type in it. One that the keyspace lacks is added.
func (u *UserTypes) Adopt(t value.Type) value.Type {
	return t.MapUserTypes(func(given value.Type) value.Type {
		if i := u.Find(given.Name); i >= 0 {
			return (*u)[i]
		}
		given.Frozen = false
		*u = append(*u, given)
		return given
	})
}

// AdoptIn does that to every type of a table, and reports whether any has changed.
func (u *UserTypes) AdoptIn(stored *clusterv1.Table) (changed bool, err error) {
	var texts []*string
	for _, column := range stored.Definition.Columns {
		texts = append(texts, &column.Type)
	}
	for _, ix := range stored.Indexes {
		for _, key := range slices.Concat(ix.Definition.PartitionKey, ix.Definition.SortKey) {
			texts = append(texts, &key.Type)
		}
	}
	for _, text := range texts {
		if !strings.Contains(*text, "type ") {
			continue
		}
		t, err := value.ParseType(*text)
		if err != nil {
			return false, err
		}
		adopted := u.Adopt(t).String()
		changed, *text = changed || adopted != *text, adopted
	}
	return changed, nil
}

// Stored undoes ParseUserTypes, and refuses types that could not be read back.
func (u UserTypes) Stored() ([]string, error) {
	stored, size := make([]string, len(u)), 0
	for i, t := range u {
		stored[i] = t.String()
		if _, err := value.ParseType(stored[i]); err != nil {
			return nil, err
		}
		if size += len(stored[i]); size > limits.UserTypeBytes {
			return nil, fault.New(fault.LimitExceeded, "a keyspace's user types take at most %d bytes, spelled out", limits.UserTypeBytes)
		}
	}
	return stored, nil
}

// Uses reports whether a type is, or holds, the user type of that name.
func Uses(t value.Type, name string) bool {
	return t.Name == name || slices.ContainsFunc(t.Elements, func(element value.Type) bool { return Uses(element, name) })
}
