package ddl

import (
	"context"
	"fmt"
	"regexp"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// The protocol's words for a change.
const (
	created, updated, dropped   = "CREATED", "UPDATED", "DROPPED"
	ofKeyspace, ofTable, ofType = "KEYSPACE", "TABLE", "TYPE"
)

// planner is one try at a statement.
type planner struct {
	call    *statement.Call
	name    core.TableName
	lenient bool
	// keyspace is nil if the caller sees none of that name.
	keyspace *core.Keyspace
	types    cqltype.UserTypes

	// The caller is told these if the request succeeds.
	change   *statement.Change
	warnings []string
}

// plan returns no request if there is nothing to do. Beside an error, a request means nothing.
func (p *planner) plan(ctx context.Context, action syntax.SchemaAction) (*clusterv1.Request, error) {
	if err := p.permit(action); err != nil {
		return nil, err
	}
	switch a := action.(type) {
	case *syntax.CreateKeyspace:
		return p.createKeyspace(ctx, a)
	case *syntax.AlterKeyspace:
		return p.alterKeyspace(ctx, a)
	case *syntax.DropKeyspace:
		return p.dropKeyspace()
	case *syntax.CreateTable:
		return p.createTable(a)
	case *syntax.AlterTable:
		return p.alterTable(a)
	case *syntax.DropTable:
		return p.dropTable()
	case *syntax.Truncate:
		return p.truncate()
	case *syntax.CreateType:
		return p.createType(a)
	case *syntax.AlterType:
		return p.alterType(a)
	case *syntax.DropType:
		return p.dropType()
	case *syntax.CreateIndex:
		return p.createIndex(a)
	case *syntax.DropIndex:
		return p.dropIndex()
	case *syntax.CreateView:
		return p.createView(a)
	case *syntax.AlterView:
		return p.alterView(a)
	case *syntax.DropView:
		return p.dropView()
	default:
		return nil, fault.New(fault.Internal, "%T is no change of the schema", action)
	}
}

func (p *planner) announce(kind, target, name string) {
	p.change = &statement.Change{Kind: kind, Target: target, Keyspace: p.name.Keyspace, Name: name}
}

func (p *planner) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// unless returns no error for a statement that has the IF to allow for it.
func unless(lenient bool, err error) error {
	if lenient {
		return nil
	}
	return err
}

func (p *planner) missing(what string) error {
	if p.keyspace == nil {
		return refusal.Invalid("Keyspace '%.80s' doesn't exist", p.name.Keyspace)
	}
	return refusal.Invalid("%s '%s.%.255s' doesn't exist", what, p.name.Keyspace, p.name.Table)
}

func (p *planner) exists() error {
	err := refusal.New(refusal.AlreadyExists, "Cannot add already existing table %q to keyspace %q", p.name.Table, p.name.Keyspace)
	if err.Keyspace, err.Name = p.name.Keyspace, p.name.Table; err.Name == "" {
		err.Message = fmt.Sprintf("Cannot add existing keyspace %q", p.name.Keyspace)
	}
	return err
}

func misconfigured(format string, args ...any) error {
	return refusal.New(refusal.Configuration, format, args...)
}

var wordOnly = regexp.MustCompile(`^\w+$`)

func checkName(what, name string) error {
	if !wordOnly.MatchString(name) {
		return misconfigured("The name of %s has only letters, digits and underscores, unlike %.80q", what, name)
	}
	return nil
}

// find returns the keyspace's table or view of that name, or nil.
func (p *planner) find(name string) *layout.Table {
	if t := p.keyspace.Table(name); t != nil {
		return layout.Of(t)
	}
	for _, t := range p.tables() {
		for _, view := range viewsOf(t) {
			if view.Name() == name {
				return layout.Of(view.Entries)
			}
		}
	}
	return nil
}

func (p *planner) tables() []*schema.Table {
	if p.keyspace == nil {
		return nil
	}
	return p.keyspace.Tables
}

func viewsOf(t *schema.Table) (views []*schema.Index) {
	for _, ix := range t.Indexes {
		if ix.View() {
			views = append(views, ix)
		}
	}
	return views
}

// table returns the one that the statement names, or else the answer to a statement that needs one.
func (p *planner) table(verb string, lenient bool) (*layout.Table, error) {
	switch t := p.find(p.name.Table); {
	case t == nil:
		return nil, unless(lenient, p.missing("Table"))
	case t.View():
		return nil, refusal.Invalid("Cannot use %s on materialized view %s.%s", verb, t.Keyspace, t.Name)
	default:
		return t, nil
	}
}
