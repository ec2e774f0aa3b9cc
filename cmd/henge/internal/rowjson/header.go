package rowjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// header is the first line of a file of typed rows. It tells the file from plain JSON Lines, and
// lets an import create the table as it was. No typed row can be taken for it, since the values in
// a typed row are all objects.
type header struct {
	Version int             `json:"henge_typed"`
	Table   json.RawMessage `json:"table"`
}

const typedVersion = 1

var headerStart = regexp.MustCompile(`^\s*\{\s*"henge_typed"\s*:\s*\d`)

// AppendHeader appends the first line of a file of typed rows. It leaves out the table's name, how far
// anything has been built, and all capacity, which would hold up the import that restores it.
func AppendHeader(line []byte, table *hengev1.Table) ([]byte, error) {
	table = proto.CloneOf(table)
	table.Keyspace, table.Name, table.Capacity = "", "", nil
	if table.GetViewOf() != "" {
		// The one index of a view is the view itself.
		table.Indexes = nil
	}
	for _, index := range table.GetIndexes() {
		index.Capacity, index.Status = nil, nil
	}
	if table.GetExpiry() != nil {
		table.Expiry.Status = nil
	}
	definition, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(table)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(line)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(header{Version: typedVersion, Table: definition})
	return out.Bytes(), err
}

// ParseHeader undoes AppendHeader. It returns nil for a line that is not a header.
func ParseHeader(line []byte) (*hengev1.Table, error) {
	if !headerStart.Match(line) {
		return nil, nil
	}
	var parsed header
	if err := json.Unmarshal(line, &parsed); err != nil {
		return nil, fmt.Errorf("the typed file's first line is damaged: %w", err)
	}
	if parsed.Version != typedVersion {
		return nil, fmt.Errorf("the file is in version %d of the typed format, and this henge reads version %d", parsed.Version, typedVersion)
	}
	table := &hengev1.Table{}
	if err := protojson.Unmarshal(parsed.Table, table); err != nil {
		return nil, fmt.Errorf("the typed file's first line does not define a table: %w", err)
	}
	return table, nil
}
