package cqldoor

import (
	"fmt"
	"slices"

	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// schemaPart is a keyspace, user type, table or view, with no kind of change yet. Its state differs whenever it does.
type schemaPart struct {
	statement.Change
	state any
}

// schemaChanges creates each part after those that it needs, and drops it before them. Of a keyspace that is gone it says only that.
func schemaChanges(before, after *core.Schema) (changes []statement.Change) {
	add := func(kind string, part schemaPart) {
		part.Kind = kind
		changes = append(changes, part.Change)
	}
	old, unmatched := partsOf(before), map[statement.Change]any{}
	for _, part := range old {
		unmatched[part.Change] = part.state
	}
	for _, part := range partsOf(after) {
		if state, existed := unmatched[part.Change]; !existed {
			add("CREATED", part)
		} else if state != part.state {
			add("UPDATED", part)
		}
		delete(unmatched, part.Change)
	}
	for _, part := range slices.Backward(old) {
		if _, gone := unmatched[part.Change]; gone && (part.Name == "" || after.Keyspace(part.Keyspace) != nil) {
			add("DROPPED", part)
		}
	}
	return changes
}

func partsOf(s *core.Schema) (parts []schemaPart) {
	for _, k := range s.Keyspaces {
		add := func(target, name string, state any) {
			parts = append(parts, schemaPart{statement.Change{Target: target, Keyspace: k.Name, Name: name}, state})
		}
		add("KEYSPACE", "", fmt.Sprint(k.Id, k.Replication, k.DefaultMode, k.Options))
		for _, t := range k.UserTypes {
			add("TYPE", t.Name, t.String())
		}
		for _, t := range k.Tables {
			add("TABLE", t.Definition.Name, t.Version)
			for _, ix := range t.Indexes {
				if ix.View() {
					add("TABLE", ix.Name(), t.Version)
				}
			}
		}
	}
	return parts
}
