// Package script reads, runs and writes the files of statements and their recorded answers.
// docs/testing.md gives the format.
package script

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/test/cql/wire"
)

// File is a list of cases that share a keyspace.
type File struct {
	Path, Keyspace string
	Cases          []*Case
	// Tunable and Ordered say in which modes the answers hold.
	Tunable, Ordered bool
}

// Case is a statement and its recorded answer.
type Case struct {
	Line      int
	Statement string
	Answer    []string
	// Directives are as they were written.
	Directives []string
	// Eventually marks an answer that takes time to come about.
	Eventually bool

	// source is all that stands between the last answer and this one.
	source  []string
	options wire.Options
	masked  []string
	// prepare is set if the statement is prepared first. It is then run with each of bindings.
	prepare  bool
	bindings []binding
	batch    string
}

type binding struct {
	values string
	// byText sends the values with the statement's text, and not with its id.
	byText bool
}

var setsTimestamp = regexp.MustCompile(`(?i)\b(USING|AND)\s+TIMESTAMP\b`)

// Read parses a file.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Keyspace: "cql_" + strings.TrimSuffix(filepath.Base(path), ".cql"), Tunable: true, Ordered: true}
	var last *Case
	next := &Case{}
	for i, line := range strings.Split(strings.TrimRight(string(text), "\n"), "\n") {
		follows := last != nil && len(next.source) == 0
		switch {
		case follows && strings.HasPrefix(line, "> "):
			last.Answer = append(last.Answer, line[2:])
			continue
		case follows && strings.HasPrefix(line, " "):
			last.source, last.Statement = append(last.source, line), last.Statement+"\n"+line
			continue
		}
		next.source = append(next.source, line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '@':
			if !f.direct(next, line) {
				return nil, fmt.Errorf("%s:%d: bad directive %s", path, i+1, line)
			}
		default:
			next.Line, next.Statement = i+1, line
			f.Cases, last, next = append(f.Cases, next), next, &Case{}
		}
	}
	if len(next.source) > 0 {
		return nil, fmt.Errorf("%s does not end with a statement", path)
	}
	for _, c := range f.Cases {
		f.Ordered = f.Ordered && c.options.Timestamp == 0 && !setsTimestamp.MatchString(c.Statement)
	}
	if !f.Tunable && !f.Ordered {
		return nil, fmt.Errorf("%s holds in neither mode", path)
	}
	return f, nil
}

// direct says whether the directive is a good one.
func (f *File) direct(c *Case, line string) bool {
	var err error
	switch name, argument, _ := strings.Cut(line, " "); name {
	case "@ordered":
		f.Tunable = false
		return true
	case "@tunable":
		f.Ordered = false
		return true
	case "@prepare":
		c.prepare = true
	case "@bind", "@values":
		c.prepare, c.bindings = true, append(c.bindings, binding{values: argument, byText: name == "@values"})
	case "@batch":
		if c.batch = argument; !slices.Contains(wire.BatchKinds, argument) {
			return false
		}
	case "@level":
		if c.options.Level = argument; !slices.Contains(wire.Levels, argument) {
			return false
		}
	case "@page":
		c.options.PageSize, err = strconv.Atoi(argument)
	case "@timestamp":
		c.options.Timestamp, err = strconv.ParseInt(argument, 10, 64)
	case "@mask":
		c.masked = strings.Fields(argument)
	case "@eventually":
		c.Eventually = true
	default:
		return false
	}
	c.Directives = append(c.Directives, line)
	return err == nil
}

// Write saves the file with its cases' answers.
func (f *File) Write() error {
	var text strings.Builder
	for _, c := range f.Cases {
		for _, line := range c.source {
			text.WriteString(line + "\n")
		}
		for _, line := range c.Answer {
			text.WriteString("> " + line + "\n")
		}
	}
	return os.WriteFile(f.Path, []byte(text.String()), 0o644)
}
