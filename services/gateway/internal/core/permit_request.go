package core

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/access"
)

// rule is what a request for a router needs.
type rule struct {
	scope access.Scope
	// Without permissions, any grant in the scope will do.
	permissions []access.Permission
	// of names the index, type or node that is meant, for the audit log.
	of string
}

func on(scope access.Scope, permissions ...access.Permission) rule {
	return rule{scope: scope, permissions: permissions}
}

func (r rule) naming(of string) rule {
	r.of = of
	return r
}

func inKeyspace(name string) access.Scope {
	return access.Scope{Keyspace: cmp.Or(name, schema.DefaultKeyspace)}
}

type naming interface {
	GetKeyspace() string
	GetTable() string
}

func onTable(request naming) access.Scope {
	return access.Scope{Keyspace: cmp.Or(request.GetKeyspace(), schema.DefaultKeyspace), Table: request.GetTable()}
}

// asWideAs is for a request that, without a table, is for its keyspace and, without that, for the cluster.
func asWideAs(request naming) access.Scope {
	if request.GetTable() != "" {
		return onTable(request)
	}
	return access.Scope{Keyspace: request.GetKeyspace()}
}

// ruleOf reports false for a request that is for superusers alone.
func ruleOf(request *clusterv1.Request) (rule, bool) {
	cluster := access.Scope{}
	switch kind := request.Kind.(type) {
	case *clusterv1.Request_ListKeyspaces, *clusterv1.Request_Measure:
		return on(cluster), true
	case *clusterv1.Request_DescribeKeyspace:
		return on(inKeyspace(kind.DescribeKeyspace.Name)), true
	case *clusterv1.Request_ListTables:
		return on(inKeyspace(kind.ListTables.Keyspace)), true
	case *clusterv1.Request_ResolveTable:
		return on(onTable(kind.ResolveTable)), true
	case *clusterv1.Request_CreateKeyspace:
		return on(cluster, access.Create).naming(kind.CreateKeyspace.Name), true
	case *clusterv1.Request_AlterKeyspace:
		return on(inKeyspace(kind.AlterKeyspace.Name), access.Alter), true
	case *clusterv1.Request_DropKeyspace:
		return on(inKeyspace(kind.DropKeyspace.Name), access.Drop), true
	case *clusterv1.Request_ChangeType:
		return ruleOfType(kind.ChangeType), true
	case *clusterv1.Request_CreateTable:
		return on(inKeyspace(kind.CreateTable.Table.GetKeyspace()), access.Create).naming(kind.CreateTable.Table.GetName()), true
	case *clusterv1.Request_AlterTable:
		// Which rows expire tells of the column that they expire by.
		if kind.AlterTable.Expiry != nil {
			return on(onTable(kind.AlterTable), access.Alter, access.Select), true
		}
		return on(onTable(kind.AlterTable), access.Alter), true
	case *clusterv1.Request_DropTable:
		return on(onTable(kind.DropTable), access.Drop), true
	case *clusterv1.Request_TruncateTable:
		return on(onTable(kind.TruncateTable), access.Modify), true
	case *clusterv1.Request_CreateIndex:
		// How many rows an index takes tells of its columns.
		return on(onTable(kind.CreateIndex), access.Alter, access.Select).naming(kind.CreateIndex.Index.GetName()), true
	case *clusterv1.Request_DropIndex:
		return on(onTable(kind.DropIndex), access.Alter).naming(kind.DropIndex.Index), true
	case *clusterv1.Request_SetCapacity:
		return on(onTable(kind.SetCapacity), access.Alter).naming(kind.SetCapacity.Index), true
	case *clusterv1.Request_SetQuota:
		return on(cluster, access.Operate).naming(kind.SetQuota.Keyspace), true
	case *clusterv1.Request_StoredBytes:
		return on(asWideAs(kind.StoredBytes), access.Monitor), true
	case *clusterv1.Request_Status:
		return on(cluster, access.Monitor), true
	case *clusterv1.Request_Repair:
		return on(asWideAs(kind.Repair), access.Operate), true
	case *clusterv1.Request_DecommissionNode:
		return on(cluster, access.Operate).naming(kind.DecommissionNode.Name), true
	case *clusterv1.Request_RemoveNode:
		return on(cluster, access.Operate).naming(kind.RemoveNode.Name), true
	default:
		return rule{}, false
	}
}

func ruleOfType(change *clusterv1.ChangeType) rule {
	permission := access.Alter
	if change.Create != "" {
		permission = access.Create
	} else if change.Drop {
		permission = access.Drop
	}
	return on(inKeyspace(change.Keyspace), permission).naming(change.Name)
}

// permit checks a request for a router, and says what it is in the audit log's words.
func (c *Core) permit(ctx context.Context, request *clusterv1.Request) (caller access.Caller, what string, err error) {
	message := request.ProtoReflect()
	what = string(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Name())
	r, ruled := ruleOf(request)
	if caller, err = c.follow(ctx, r); err == nil && !ruled {
		err = caller.NeedSuperuser(what)
	}
	if r.of != "" {
		what = fmt.Sprintf("%s %.255q", what, r.of)
	}
	return caller, fmt.Sprintf("%s on %s", what, r.scope), err
}

// follow refuses a caller who lacks what a rule needs.
func (c *Core) follow(ctx context.Context, r rule) (access.Caller, error) {
	caller, err := c.Users.Caller(ctx)
	if err != nil {
		return caller, err
	}
	// The name may be a view's, which goes by its table's grants.
	if name := TableName(r.scope); name.Table != "" && !caller.SeesAll(r.scope) {
		t, err := c.tables.visible(ctx, caller, name, time.Now())
		if err != nil {
			return caller, err
		}
		r.scope = access.ScopeOf(t.Table)
	}
	for _, permission := range r.permissions {
		if err := caller.Need(permission, r.scope); err != nil {
			return caller, err
		}
	}
	return caller, caller.NeedToSee(r.scope)
}
