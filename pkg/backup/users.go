package backup

import (
	"context"
	"fmt"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
)

// Users counts what became of a backup's users and roles.
type Users struct {
	Added int `json:"added"`
	// Existing were in the cluster already, and are left as they are.
	Existing int `json:"existing"`
	// LostKeys are access keys that the cluster's secrets cannot unseal.
	LostKeys int `json:"lost_access_keys"`
}

// AddUsers creates those that the cluster lacks, if they were selected. It follows Finish, since grants name tables.
func (r *Restore) AddUsers(ctx context.Context) (users Users, _ error) {
	if !r.selection.Users {
		return users, nil
	}
	byID, principals := catalog.PrincipalsByID(r.Contents.Access), slices.Clone(r.Contents.Access.Principals)
	// A role has fewer roles, in all, than any that has it.
	depth := map[uint64]int{}
	for _, p := range principals {
		depth[p.Id] = len(byID.WithRoles(p))
	}
	slices.SortStableFunc(principals, func(a, b *clusterv1.Principal) int { return depth[a.Id] - depth[b.Id] })

	scopes := map[[2]string]bool{{}: true}
	for _, keyspace := range r.Contents.Keyspaces {
		scopes[[2]string{keyspace.Name}] = true
	}
	for _, table := range r.Contents.Tables {
		scopes[[2]string{table.Definition.Keyspace, table.Definition.Name}] = true
	}
	for _, p := range principals {
		change := &clusterv1.ChangePrincipal{Name: p.Name, Create: true, Login: &p.Login, Superuser: &p.Superuser, AddCredentials: p.Credentials}
		change.Grant = slices.DeleteFunc(p.Grants, func(g *hengev1.Grant) bool { return !scopes[[2]string{g.Keyspace, g.Table}] })
		for _, id := range p.Roles {
			if role := byID[id]; role != nil {
				change.AddRoles = append(change.AddRoles, role.Name)
			}
		}
		switch response, err := r.cluster.do(ctx, &step{Kind: &clusterv1.BackupStepRequest_User{User: change}}); {
		case err != nil:
			return users, fmt.Errorf("the tables are restored, but %s and the users after it are not: %w", p.Name, err)
		case response.Existed:
			users.Existing++
		default:
			users.Added, users.LostKeys = users.Added+1, users.LostKeys+int(response.LostKeys)
		}
	}
	return users, nil
}
