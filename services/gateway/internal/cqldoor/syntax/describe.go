package syntax

// Subject is what a DESCRIBE is of.
type Subject int

// The subjects.
const (
	// OfName is a keyspace, table, view or index: whichever has the name.
	OfName Subject = iota
	OfCluster
	OfSchema
	OfFullSchema
	OfKeyspace
	OfOnlyKeyspace
	OfTable
	OfIndex
	OfView
	OfType
	OfFunction
	OfAggregate
	// These list names.
	OfKeyspaces
	OfTables
	OfTypes
	OfFunctions
	OfAggregates
)

// Describe is DESCRIBE or DESC.
type Describe struct {
	Subject Subject
	// Name has only a Keyspace, if even that, where the subject is one.
	Name      Name
	Internals bool
}

// The subjects that one word gives, alone or before a name.
var (
	unnamedSubjects = map[string]Subject{
		"cluster": OfCluster, "schema": OfSchema, "keyspaces": OfKeyspaces, "tables": OfTables, "columnfamilies": OfTables,
		"types": OfTypes, "functions": OfFunctions, "aggregates": OfAggregates,
	}
	namedSubjects = map[string]Subject{
		"table": OfTable, "columnfamily": OfTable, "index": OfIndex, "type": OfType, "function": OfFunction, "aggregate": OfAggregate,
	}
)

func (p *parser) describe() *Describe {
	d := &Describe{}
	// Most of the words may also be names.
	keyword, following := "", p.peek()
	if p.token.kind == word {
		keyword = p.token.text
	}
	switch {
	case unnamedSubjects[keyword] != OfName:
		d.Subject = unnamedSubjects[p.next().text]
	case namedSubjects[keyword] != OfName && following.isName():
		d.Subject = namedSubjects[p.next().text]
		d.Name = p.qualifiedName()
	case p.accept("full", "schema"):
		d.Subject = OfFullSchema
	case p.accept("materialized", "view"):
		d.Subject, d.Name = OfView, p.qualifiedName()
	case keyword == "keyspace", keyword == "only" && following.is("keyspace"):
		if d.Subject = OfKeyspace; p.accept("only") {
			d.Subject = OfOnlyKeyspace
		}
		if p.next(); p.token.isName() {
			d.Name.Keyspace = p.name()
		}
	default:
		d.Name = p.qualifiedName()
	}
	d.Internals = p.accept("with", "internals")
	return d
}
