package roles

import (
	"context"
	"fmt"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

var (
	// ofRows are the permissions that can be limited, and that mean the same on a keyspace as on all its tables.
	ofRows = []access.Permission{access.Select, access.Modify}
	// ofAll is what ALL is in Cassandra. A script that was written for that must not grant the removal of nodes.
	ofAll     = []access.Permission{access.Create, access.Alter, access.Drop, access.Select, access.Modify, access.Authorize}
	beyondAll = []access.Permission{access.Describe, access.Monitor, access.Operate}
)

func permissionOf(name string) access.Permission {
	return access.Permission(hengev1.Permission_value["PERMISSION_"+name])
}

func (s *roleStatement) grant(ctx context.Context, call *statement.Call, written *syntax.Permissions) error {
	grants, err := s.grantsOf(ctx, call, written, nil)
	if err == nil {
		_, _, err = call.Core.ChangeRole(ctx, &clusterv1.ChangePrincipal{Name: written.Role, Grant: grants}, nil)
	}
	return err
}

func (s *roleStatement) revoke(ctx context.Context, call *statement.Call, written *syntax.Permissions) error {
	grants, err := s.grantsOf(ctx, call, written, beyondAll)
	if err != nil {
		return err
	}
	_, revoked, err := call.Core.ChangeRole(ctx, &clusterv1.ChangePrincipal{Name: written.Role, Revoke: grants}, nil)
	if err == nil && revoked == 0 {
		call.Warnings = append(call.Warnings, fmt.Sprintf("Role '%s' was not granted that on %s, so nothing was revoked. It may have it with other limits, on a wider resource or through a role: see LIST ALL PERMISSIONS OF %s",
			written.Role, nameOf(scopeOf(grants[0])), syntax.QuoteText(written.Role)))
	}
	return err
}

func scopeOf(g *hengev1.Grant) access.Scope {
	return access.Scope{Keyspace: g.Keyspace, Table: g.Table}
}

// grantsOf returns at least one. ALL also stands for those of more that the caller has.
func (s *roleStatement) grantsOf(ctx context.Context, call *statement.Call, written *syntax.Permissions, more []access.Permission) (grants []*hengev1.Grant, _ error) {
	on, err := s.resolve(ctx, call, written.On)
	if err != nil {
		return nil, err
	}
	partitions, ownRows, err := rowsOf(ctx, call, on.table, written.Rows)
	if err != nil {
		return nil, err
	}
	for _, each := range written.Each {
		permissions := []access.Permission{permissionOf(each.Name)}
		switch {
		case written.On.Extent == syntax.AllTables && !slices.Contains(ofRows, permissions[0]):
			return nil, refusal.Invalid("Only SELECT and MODIFY can be on ALL TABLES IN KEYSPACE; others are on the KEYSPACE, or on a table")
		case each.Name != "":
		case each.Columns != nil || written.Rows != nil:
			permissions = ofRows
		default:
			held := slices.DeleteFunc(slices.Clone(more), func(p access.Permission) bool { return !call.Caller.Has(p, on.Scope) })
			permissions = slices.DeleteFunc(slices.Concat(ofAll, held), func(p access.Permission) bool { return p == access.Create && on.table != nil })
		}
		if on.table != nil && on.table.Attributes != nil && slices.Contains(each.Columns, on.table.Attributes.Name) {
			return nil, refusal.Invalid("%s stands for all the attributes of an open table; name those that are meant", on.table.Attributes.Name)
		}
		for _, p := range permissions {
			grants = append(grants, &hengev1.Grant{Permission: p, Keyspace: on.Keyspace, Table: on.Table, Columns: each.Columns, Partitions: partitions, OwnRows: ownRows})
		}
	}
	return grants, nil
}
