package ddl

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// bounded asks for each user type once, and refuses a statement that would be too large with them all spelled out.
func bounded(find cqltype.UserTypes) cqltype.UserTypes {
	found, size := map[syntax.Name]value.Type{}, 0
	return func(name syntax.Name) (t value.Type, err error) {
		if t = found[name]; t.Name == "" {
			t, err = find(name)
			found[name] = t
		}
		if size += len(t.String()); size > limits.RequestBytes {
			err = refusal.Invalid("The types of a statement take at most %d bytes, with their user types spelled out", limits.RequestBytes)
		}
		return t, err
	}
}

// userType returns the one that the statement names.
func (p *planner) userType() (_ value.Type, found bool) {
	if p.keyspace == nil || p.keyspace.UserTypes.Find(p.name.Table) < 0 {
		return value.Type{}, false
	}
	return p.keyspace.UserTypes[p.keyspace.UserTypes.Find(p.name.Table)], true
}

func (p *planner) changeType(kind string, change *clusterv1.ChangeType) *clusterv1.Request {
	change.Keyspace, change.Name = p.name.Keyspace, p.name.Table
	p.announce(kind, ofType, change.Name)
	return &clusterv1.Request{Kind: &clusterv1.Request_ChangeType{ChangeType: change}}
}

func (p *planner) createType(s *syntax.CreateType) (*clusterv1.Request, error) {
	switch _, found := p.userType(); {
	case p.keyspace == nil:
		return nil, p.missing("Keyspace")
	case found:
		return nil, unless(p.lenient, refusal.Invalid("A user type with name '%s' already exists", p.name.Table))
	case len(s.Fields) > limits.Columns:
		return nil, errTooManyColumns
	}
	t := value.Type{Kind: value.Tuple, Name: p.name.Table}
	for _, field := range s.Fields {
		if slices.Contains(t.Fields, field.Name) {
			return nil, refusal.Invalid("Duplicate field name '%.255s' in type '%.255s'", field.Name, t.Name)
		}
		of, err := p.fieldType(field)
		if err != nil {
			return nil, err
		}
		t.Fields, t.Elements = append(t.Fields, field.Name), append(t.Elements, of)
	}
	return p.changeType(created, &clusterv1.ChangeType{Create: t.String()}), nil
}

func (p *planner) fieldType(field syntax.Declaration) (value.Type, error) {
	t, err := cqltype.Resolve(field.Type, p.types)
	if err == nil && (t.Counter || t.Name != "" && !t.Frozen) {
		err = refusal.Invalid("A user type cannot contain counters or non-frozen user types, such as %.255s", field.Name)
	}
	return t, err
}

func (p *planner) alterType(s *syntax.AlterType) (*clusterv1.Request, error) {
	t, found := p.userType()
	if !found {
		return nil, unless(p.lenient, p.missing("Type"))
	}
	if s.Add != nil {
		if slices.Contains(t.Fields, s.Add.Name) {
			return nil, unless(s.Lenient, refusal.Invalid("Cannot add field %s to type %s: it has one of that name", s.Add.Name, t.Name))
		}
		of, err := p.fieldType(*s.Add)
		return p.changeType(updated, &clusterv1.ChangeType{AddField: &hengev1.Column{Name: s.Add.Name, Type: of.String()}}), err
	}
	names := map[string]string{}
	for _, r := range s.Rename {
		if r.From != r.To && (!s.Lenient || slices.Contains(t.Fields, r.From)) {
			names[r.From] = r.To
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	return p.changeType(updated, &clusterv1.ChangeType{RenameFields: names}), nil
}

func (p *planner) dropType() (*clusterv1.Request, error) {
	if _, found := p.userType(); !found {
		return nil, unless(p.lenient, p.missing("Type"))
	}
	return p.changeType(dropped, &clusterv1.ChangeType{Drop: true}), nil
}
