package wire

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is the kind of a result, or Refused.
type Kind int

// The kinds of answer.
const (
	Refused Kind = iota
	Void
	Rows
	KeyspaceSet
	Prepared
	SchemaChanged
)

// Column is a column of a result, or a marker.
type Column struct {
	Name string
	Type Type
}

// Answer is what a server said to a request.
type Answer struct {
	Kind Kind
	// Code and Message explain a refusal.
	Code    int
	Message string
	// Subject is the keyspace that was set, or the change to the schema.
	Subject string
	// Columns are those of the rows, or those that a prepared statement will return.
	Columns []Column
	Rows    [][][]byte
	// ID, Markers and PartitionKey describe a prepared statement. PartitionKey holds indexes of markers.
	ID           []byte
	Markers      []Column
	PartitionKey []int

	pagingState []byte
}

var codeNames = map[int]string{
	0x0000: "server error", 0x000A: "protocol error", 0x1000: "unavailable", 0x1001: "overloaded",
	0x1003: "truncate error", 0x1100: "write timeout", 0x1200: "read timeout", 0x1300: "read failure",
	0x1400: "function failure", 0x1500: "write failure", 0x2000: "syntax", 0x2100: "unauthorized", 0x2200: "invalid",
	0x2300: "configuration", 0x2400: "already exists", 0x2500: "unprepared",
}

// Lines prints all that two servers must agree on. Of the masked columns it shows only what is null.
func (a Answer) Lines(masked ...string) []string {
	switch a.Kind {
	case Refused:
		return []string{fmt.Sprintf("error 0x%04x %s", a.Code, codeNames[a.Code])}
	case KeyspaceSet:
		return []string{"keyspace " + a.Subject}
	case SchemaChanged:
		return []string{"schema " + a.Subject}
	case Prepared:
		return []string{fmt.Sprintf("prepared %s key %v returns %s", describe(a.Markers), a.PartitionKey, describe(a.Columns))}
	case Rows:
		lines := []string{"rows " + describe(a.Columns)}
		for _, row := range a.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = a.Columns[i].Type.Format(cell)
				if cell != nil && slices.Contains(masked, a.Columns[i].Name) {
					cells[i] = "*"
				}
			}
			lines = append(lines, "  "+strings.Join(cells, " | "))
		}
		return lines
	}
	return []string{"void"}
}

// String includes a refusal's message.
func (a Answer) String() string {
	return strings.TrimSuffix(strings.Join(a.Lines(), "\n")+": "+a.Message, ": ")
}

// isOutcome says whether the rows answer a condition. Those are not paged.
func (a Answer) isOutcome() bool { return len(a.Columns) > 0 && a.Columns[0].Name == "[applied]" }

func describe(columns []Column) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = column.Name + " " + column.Type.String()
		if !printable(column.Name) {
			parts[i] = fmt.Sprintf("%q %s", column.Name, column.Type)
		}
	}
	return "(" + strings.Join(parts, " | ") + ")"
}

const (
	oneTableFlag   = 0x01
	morePagesFlag  = 0x02
	noMetadataFlag = 0x04
)

func readResult(r *reader) Answer {
	a := Answer{Kind: Kind(r.int())}
	switch a.Kind {
	case Void:
	case Rows:
		a.readColumns(r)
		for range r.count() {
			row := make([][]byte, len(a.Columns))
			for i := range row {
				row[i] = r.bytes()
			}
			a.Rows = append(a.Rows, row)
		}
	case KeyspaceSet:
		a.Subject = r.string()
	case Prepared:
		a.ID = []byte(r.string())
		flags, count := r.int(), r.count()
		for range r.count() {
			a.PartitionKey = append(a.PartitionKey, r.short())
		}
		a.Markers = readSpecs(r, flags, count)
		a.readColumns(r)
	case SchemaChanged:
		change, target := r.string(), r.string()
		a.Subject = change + " " + target + " " + r.string()
		if target != "KEYSPACE" {
			a.Subject += "." + r.string()
		}
	default:
		r.broken = true
	}
	return a
}

func (a *Answer) readColumns(r *reader) {
	flags, count := r.int(), r.int()
	if flags&morePagesFlag != 0 {
		a.pagingState = r.bytes()
	}
	if flags&noMetadataFlag == 0 {
		a.Columns = readSpecs(r, flags, count)
	}
}

func readSpecs(r *reader, flags, count int) []Column {
	if flags&oneTableFlag != 0 {
		r.string()
		r.string()
	}
	var columns []Column
	for len(columns) < count && !r.broken {
		if flags&oneTableFlag == 0 {
			r.string()
			r.string()
		}
		columns = append(columns, Column{Name: r.string(), Type: readType(r)})
	}
	return columns
}
