package syntax

import (
	"regexp"
	"slices"
	"strings"
)

// Name is that of a table, type, index or function. Its keyspace is empty if the statement gave none.
type Name struct{ Keyspace, Name string }

// reserved is sorted.
var reserved = strings.Fields(`add allow alter and apply asc authorize batch begin by columnfamily create delete desc describe drop
	entries execute from full grant if in index infinity insert into is keyspace limit materialized modify nan norecursive not null of on
	or order primary rename revoke schema select set table to token truncate unlogged update use using view where with`)

func isReserved(text string) bool {
	_, found := slices.BinarySearch(reserved, text)
	return found
}

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// QuoteName returns a name as a statement must have it.
func QuoteName(name string) string {
	if plainName.MatchString(name) && !isReserved(name) && name != "true" && name != "false" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuoteText returns the literal of a string.
func QuoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (t token) isName() bool {
	return t.kind == word && !isReserved(t.text) || t.kind == quotedName && t.text != ""
}

func (p *parser) name() string {
	if !p.token.isName() {
		p.expected("a name")
	}
	return p.next().text
}

// names reads one or more, in parentheses.
func (p *parser) names() (names []string) {
	p.expect("(")
	p.separated(",", func() { names = append(names, p.name()) })
	p.expect(")")
	return names
}

func (p *parser) keyspaceName() string {
	if p.at("?") {
		p.fail("a keyspace or table cannot be named by a marker")
	}
	return p.name()
}

func (p *parser) qualifiedName() Name {
	first := p.keyspaceName()
	if p.accept(".") {
		return Name{first, p.keyspaceName()}
	}
	return Name{Name: first}
}
