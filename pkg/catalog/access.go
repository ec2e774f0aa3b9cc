package catalog

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
)

// FindPrincipal returns the one with that name. Access may be nil.
func FindPrincipal(access *clusterv1.Access, name string) (*clusterv1.Principal, error) {
	principals := access.GetPrincipals()
	if i, ok := slices.BinarySearchFunc(principals, name, func(a *clusterv1.Principal, name string) int { return cmp.Compare(a.Name, name) }); ok {
		return principals[i], nil
	}
	return nil, fault.New(fault.RoleNotFound, "there is no user or role %.80q; see `henge role list`", name)
}

// PutPrincipal adds or replaces one. The change must also TouchAccess.
func (c *Change) PutPrincipal(principal *clusterv1.Principal) {
	c.put(principalPrefix+principal.Name, principal)
}

// DropPrincipal removes one. The change must also TouchAccess.
func (c *Change) DropPrincipal(name string) {
	c.ops = append(c.ops, clientv3.OpDelete(principalPrefix+name))
}

// TouchAccess gives the principals the change's revision, and stores their founders.
func (c *Change) TouchAccess(founders []string) {
	c.put(accessKey, &clusterv1.Access{Revision: c.Revision, Founders: founders})
}

// FollowAccess reports the users and roles, at first and whenever they change, until ctx ends. They are nil
// if there have never been any.
func FollowAccess(ctx context.Context, etcd *clientv3.Client, log *slog.Logger, changed func(*clusterv1.Access)) {
	follow(ctx, etcd, log, accessPrefix, func(part *clusterv1.Catalog) error {
		changed(part.Access)
		return nil
	})
}

// Principals is by id.
type Principals map[uint64]*clusterv1.Principal

// PrincipalsByID takes an Access that may be nil.
func PrincipalsByID(access *clusterv1.Access) Principals {
	byID := make(Principals, len(access.GetPrincipals()))
	for _, principal := range access.GetPrincipals() {
		byID[principal.Id] = principal
	}
	return byID
}

// WithRoles returns a principal, and then every role that it has, directly or not.
func (a Principals) WithRoles(principal *clusterv1.Principal) []*clusterv1.Principal {
	all, seen := []*clusterv1.Principal{principal}, map[uint64]bool{principal.Id: true}
	for i := 0; i < len(all); i++ {
		for _, id := range all[i].Roles {
			if role := a[id]; role != nil && !seen[id] {
				all, seen[id] = append(all, role), true
			}
		}
	}
	return all
}
