package core

import (
	"context"
	"fmt"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/backup"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/gateway/internal/access"
)

// BackupStep is for superusers alone: a backup has every row and every user, and a restore writes stored records.
func (c *Core) BackupStep(ctx context.Context, step *clusterv1.BackupStepRequest) (response *clusterv1.BackupStepResponse, _ error) {
	caller, err := c.Users.Caller(ctx)
	if err == nil {
		err = caller.NeedSuperuser("back up and restore")
	}
	switch what := describeStep(step); {
	case err != nil:
		return nil, err
	case step.GetUser() != nil:
		return c.restoreUser(ctx, step.GetUser(), step.Check)
	case what == "":
		return c.backupStep(ctx, step)
	default:
		err = caller.Audited(what, func() (err error) {
			response, err = c.backupStep(ctx, step)
			return err
		})
		return response, err
	}
}

// describeStep is empty for one that the audit log leaves out.
func describeStep(step *clusterv1.BackupStepRequest) string {
	switch begin, table := step.GetBegin(), step.GetTable().GetTable().GetDefinition(); {
	case step.Check:
		return ""
	case begin != nil:
		return fmt.Sprintf("backup on %.300s", access.Scope{Keyspace: begin.Keyspace})
	case step.GetKeyspace() != nil:
		return fmt.Sprintf("restore on %.300s", inKeyspace(step.GetKeyspace().Create.GetName()))
	case table != nil:
		return fmt.Sprintf("restore on %.600s", access.Scope{Keyspace: table.Keyspace, Table: table.Name})
	case step.GetSalt() != nil:
		return "backup_key"
	default:
		return ""
	}
}

// Backups lets a door work with the backups of one keyspace, which the gateway itself keeps. A backup outlives its table,
// and the grants on that, so the caller's grants on the keyspace count. A change, if one is named, goes in the audit log.
func (c *Core) Backups(ctx context.Context, keyspace, change string, also ...access.Permission) (backup.Cluster, error) {
	scope := inKeyspace(keyspace)
	caller, err := c.follow(ctx, on(scope, append(also, access.Operate, access.Select)...))
	if err == nil && change != "" {
		err = caller.Audited(fmt.Sprintf("%s on %s", change, scope), func() error { return nil })
	}
	return c.backupStep, err
}

func (c *Core) backupStep(ctx context.Context, step *clusterv1.BackupStepRequest) (*clusterv1.BackupStepResponse, error) {
	if salt, asked := step.Kind.(*clusterv1.BackupStepRequest_Salt); asked {
		key, err := backup.Key(c.Users.Seal, salt.Salt)
		return &clusterv1.BackupStepResponse{Key: key}, err
	}
	ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	response, err := c.routers.Call(ctx, link.Bulk, balancer.Idempotent, &clusterv1.Request{Kind: &clusterv1.Request_Backup{Backup: step}})
	return response.GetBackup(), err
}

func (c *Core) restoreUser(ctx context.Context, change *clusterv1.ChangePrincipal, check bool) (*clusterv1.BackupStepResponse, error) {
	// The first to be restored would lock the caller out.
	if c.Users.Open() {
		return nil, fault.New(fault.InvalidRequest, "users are restored only into a cluster that has an administrator; see `henge init`")
	}
	if err := c.RefreshUsers(ctx); err != nil || check {
		return &clusterv1.BackupStepResponse{}, err
	}
	known, _ := c.Users.Current()
	if _, err := catalog.FindPrincipal(known, change.Name); err == nil {
		return &clusterv1.BackupStepResponse{Existed: true}, nil
	}
	had := len(change.AddCredentials)
	change.AddCredentials = slices.DeleteFunc(change.AddCredentials, func(v *clusterv1.Verifier) bool {
		_, sealed := c.Users.Seal.Secret(v)
		return v.Kind == credential.AccessKey && sealed != nil
	})
	_, _, err := c.ChangeRole(ctx, change, nil)
	return &clusterv1.BackupStepResponse{LostKeys: uint32(had - len(change.AddCredentials))}, err
}
