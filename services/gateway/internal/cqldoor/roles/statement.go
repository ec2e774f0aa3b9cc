// Package roles carries out the statements on users, roles and permissions. The core decides who may make each.
package roles

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/system"
)

type roleStatement struct {
	written syntax.Statement
	scope   statement.Scope
	system  *system.Tables
}

// New takes any of the statements on users, roles and permissions.
func New(written syntax.Statement, scope statement.Scope, tables *system.Tables) statement.Statement {
	return &roleStatement{written, scope, tables}
}

// Prepare refuses a password, which would stay in the gateway's memory, and in an id that is a quick hash of it.
func (s *roleStatement) Prepare(context.Context, *statement.Call) (*statement.Signature, error) {
	var password *string
	switch w := s.written.(type) {
	case *syntax.CreateRole:
		password = w.Password
	case *syntax.AlterRole:
		password = w.Password
	}
	if password != nil {
		return nil, refusal.Invalid("A statement with a password cannot be prepared; send it as a plain query")
	}
	return &statement.Signature{}, nil
}

func (s *roleStatement) Execute(ctx context.Context, call *statement.Call) (*statement.Result, error) {
	if len(call.Values) > 0 {
		return nil, refusal.Invalid("Invalid amount of bind variables: a statement on roles or permissions takes none")
	}
	change := func(change *clusterv1.ChangePrincipal, password *string) error {
		var asked *hengev1.NewCredentials
		if password != nil {
			asked = &hengev1.NewCredentials{Password: password}
		}
		_, _, err := call.Core.ChangeRole(ctx, change, asked)
		return err
	}
	switch w := s.written.(type) {
	case *syntax.CreateRole:
		return nil, unless(w.Lenient, fault.AlreadyExists, change(&clusterv1.ChangePrincipal{Name: w.Name, Create: true, Login: w.Login, Superuser: w.Superuser}, w.Password))
	case *syntax.AlterRole:
		return nil, unless(w.Lenient, fault.RoleNotFound, change(&clusterv1.ChangePrincipal{Name: w.Name, Login: w.Login, Superuser: w.Superuser}, w.Password))
	case *syntax.DropRole:
		return nil, unless(w.Lenient, fault.RoleNotFound, change(&clusterv1.ChangePrincipal{Name: w.Name, Drop: true}, nil))
	case *syntax.GrantRole:
		return nil, change(&clusterv1.ChangePrincipal{Name: w.Member, AddRoles: []string{w.Role}}, nil)
	case *syntax.RevokeRole:
		return nil, change(&clusterv1.ChangePrincipal{Name: w.Member, DropRoles: []string{w.Role}}, nil)
	case *syntax.GrantPermissions:
		return nil, s.grant(ctx, call, &w.Permissions)
	case *syntax.RevokePermissions:
		return nil, s.revoke(ctx, call, &w.Permissions)
	case *syntax.ListRoles:
		return listRoles(ctx, call, w)
	case *syntax.ListUsers:
		return listUsers(ctx, call)
	case *syntax.ListPermissions:
		return s.listPermissions(ctx, call, w)
	default:
		return nil, fault.New(fault.Internal, "%T is no statement on roles", w)
	}
}

// unless returns no error for a statement that has the IF to allow for it.
func unless(lenient bool, allowed fault.Reason, err error) error {
	if lenient && fault.Is(err, allowed) {
		return nil
	}
	return err
}
