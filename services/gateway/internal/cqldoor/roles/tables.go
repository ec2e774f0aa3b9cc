package roles

import (
	"context"
	"strings"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/system"
)

const keyspace = "system_auth"

// These tables have the roles that LIST ROLES shows the caller. cqlsh prints the answer to no LIST without them.
var (
	Roles       = system.Define(keyspace, "roles", 1, "role text; can_login boolean; is_superuser boolean; member_of set<text>; salted_hash text", roleRows)
	Permissions = system.Define(keyspace, "role_permissions", 2, "role text; resource text; permissions set<text>", permissionRows)
)

// roleRows leaves every hash null.
func roleRows(ctx context.Context, call *statement.Call, _ schema.Row) (rows []schema.Row, _ error) {
	roles, err := rolesOf(ctx, call, "")
	for _, r := range roles {
		row := schema.Row{{Name: "role", Value: cqltype.NewText(r.Name)}, {Name: "can_login", Value: value.NewBoolean(r.Login)}, {Name: "is_superuser", Value: value.NewBoolean(r.Superuser)}}
		if len(r.Roles) > 0 {
			row = append(row, schema.Field{Name: "member_of", Value: setOf(r.Roles)})
		}
		rows = append(rows, row)
	}
	return rows, err
}

func permissionRows(ctx context.Context, call *statement.Call, _ schema.Row) (rows []schema.Row, _ error) {
	roles, err := rolesOf(ctx, call, "")
	if err != nil {
		return nil, err
	}
	all, err := call.Core.Schema(ctx)
	if err != nil {
		return nil, err
	}
	for _, r := range roles {
		held := map[access.Scope][]string{}
		for _, g := range r.Grants {
			if text, ok := describe(g, all); ok {
				held[scopeOf(g)] = append(held[scopeOf(g)], text)
			}
		}
		for on, permissions := range held {
			resource := strings.TrimRight("data/"+on.Keyspace+"/"+on.Table, "/")
			rows = append(rows, schema.Row{{Name: "role", Value: cqltype.NewText(r.Name)}, {Name: "resource", Value: cqltype.NewText(resource)}, {Name: "permissions", Value: setOf(permissions)}})
		}
	}
	return rows, nil
}

func setOf(texts []string) value.Value {
	elements := make([]value.Value, len(texts))
	for i, text := range texts {
		elements[i] = cqltype.NewText(text)
	}
	set, _ := cqltype.Collect(value.Set, elements) // They are all text.
	return set
}
