// Package indexdef reads the definition of an index or a view from flags, and puts one in words.
package indexdef

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Flags has what indexes and views share: their keys, projection and capacity.
type Flags struct {
	key, sort, descending, columns []string
	keysOnly, allColumns           bool
	capacity                       rates.Flags
}

// Register adds the flags.
func (f *Flags) Register(cmd *cobra.Command) {
	own := cmd.Flags()
	own.StringSliceVar(&f.key, "key", nil, "the `columns` that choose a row's partition, each as COLUMN, ATTRIBUTE:TYPE, keys(COLUMN), values(COLUMN) or entries(COLUMN)")
	own.StringSliceVar(&f.sort, "sort", nil, "the `columns` that order a partition's rows, in the same forms")
	own.StringSliceVar(&f.descending, "descending", nil, "the sort `columns` that go from high to low")
	own.BoolVar(&f.keysOnly, "keys-only", false, "hold only its own key and the table's (the default for a collection's parts)")
	own.StringSliceVar(&f.columns, "columns", nil, "hold the keys and these `columns`")
	own.BoolVar(&f.allColumns, "all-columns", false, "hold every column that is not static (the default otherwise)")
	cmd.MarkFlagsMutuallyExclusive("keys-only", "columns", "all-columns")
	f.capacity.Register(own)
}

// Index returns the definition. The cluster checks the rest.
func (f *Flags) Index(table *tabledef.Table, name string, kind hengev1.IndexKind) (_ *hengev1.Index, err error) {
	index := &hengev1.Index{Name: name, Kind: kind, Columns: f.columns}
	if len(f.key)+len(f.sort) == 0 {
		return nil, errors.New("name the columns to find rows by, with --key or, for a local index of an ordered table, --sort")
	}
	if index.PartitionKey, err = parseKeys(table, f.key); err != nil {
		return nil, err
	}
	if index.SortKey, err = parseKeys(table, f.sort); err != nil {
		return nil, err
	}
	for _, name := range f.descending {
		i := slices.IndexFunc(index.SortKey, func(key *hengev1.IndexKey) bool { return key.GetColumn() == name || keyName(key) == name })
		if i < 0 {
			return nil, fmt.Errorf("--descending names %.80q, which --sort does not", name)
		}
		index.SortKey[i].Descending = true
	}
	if f.keysOnly {
		index.Projection = hengev1.Projection_PROJECTION_KEYS_ONLY
	} else if f.allColumns {
		index.Projection = hengev1.Projection_PROJECTION_ALL
	}
	index.Capacity, err = f.capacity.Capacity(nil)
	return index, err
}

func parseKeys(table *tabledef.Table, words []string) (keys []*hengev1.IndexKey, _ error) {
	for len(words) > 0 {
		word := words[0]
		// The flag has been cut at every comma, those of map<K, V> too.
		for words = words[1:]; len(words) > 0 && !table.Declares(word) && endsWithinType(word); words = words[1:] {
			word += "," + words[0]
		}
		key := parseKey(table, word)
		if _, err := table.TypeOf(key.GetColumn()); err != nil {
			return nil, err
		}
		if key.GetType() == "" && !table.Declares(key.GetColumn()) {
			example := "text"
			if key.GetPart() != hengev1.Part_PART_UNSPECIFIED {
				example = "list<text> or map<text,number>"
			}
			return nil, fmt.Errorf("%.80q is not a declared column, so give its type after a colon, such as %s", key.GetColumn(), example)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func endsWithinType(word string) bool {
	colon := strings.LastIndexByte(word, ':')
	return colon >= 0 && strings.Count(word[colon:], "<") > strings.Count(word[colon:], ">")
}

var partForm = regexp.MustCompile(`(?is)^(keys|values|entries)\((.+)\)$`)

// parseKey takes a declared column's name as it is, whatever colons and parentheses it has.
func parseKey(table *tabledef.Table, word string) *hengev1.IndexKey {
	key := &hengev1.IndexKey{Column: word}
	if colon := strings.LastIndexByte(word, ':'); colon >= 0 && !table.Declares(word) && !partForm.MatchString(word) {
		key.Column, key.Type = word[:colon], word[colon+1:]
	}
	if match := partForm.FindStringSubmatch(key.GetColumn()); match != nil && !table.Declares(key.GetColumn()) {
		key.Part, key.Column = hengev1.Part(hengev1.Part_value["PART_"+strings.ToUpper(match[1])]), match[2]
	}
	return key
}
