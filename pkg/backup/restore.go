package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
)

// Check asks whether the cluster has room for it all, and changes nothing.
func (r *Restore) Check(ctx context.Context) error {
	if r.selection.Users {
		if _, err := r.cluster.do(ctx, &step{Check: true, Kind: &clusterv1.BackupStepRequest_User{User: &clusterv1.ChangePrincipal{}}}); err != nil {
			return err
		}
	}
	return r.define(ctx, true)
}

// Begin creates the keyspaces, and the tables, which serve nobody yet. Unless it fails, Finish must follow.
func (r *Restore) Begin(ctx context.Context) error { return r.undoAfter(ctx, r.define(ctx, false)) }

func (r *Restore) define(ctx context.Context, check bool) error {
	for _, keyspace := range r.Contents.Keyspaces {
		_, err := r.cluster.do(ctx, &step{Check: check, Kind: &clusterv1.BackupStepRequest_Keyspace{Keyspace: r.keyspaceStep(keyspace)}})
		if err != nil {
			return fmt.Errorf("create keyspace %s: %w", keyspace.Name, err)
		}
	}
	for _, table := range r.Contents.Tables {
		budgets := slices.DeleteFunc(slices.Clone(r.Contents.Budgets), func(budget *clusterv1.Budget) bool {
			return budget.Id != table.Id && !slices.ContainsFunc(table.Indexes, func(ix *clusterv1.Index) bool { return ix.Id == budget.Id })
		})
		response, err := r.cluster.do(ctx, &step{Check: check, Kind: &clusterv1.BackupStepRequest_Table{Table: &clusterv1.RestoreTable{Table: table, Budgets: budgets}}})
		if err != nil {
			return err
		}
		if !check {
			r.targets[table.Id] = response.Target
		}
	}
	return nil
}

func (r *Restore) keyspaceStep(keyspace *clusterv1.Keyspace) *clusterv1.RestoreKeyspace {
	create := &hengev1.CreateKeyspaceRequest{
		Name: keyspace.Name, Replication: keyspace.Replication, RangeCount: uint32(min(len(keyspace.Ranges), limits.KeyspaceRanges)),
		DefaultMode: keyspace.DefaultMode, Options: keyspace.Options,
	}
	if s := r.selection; s.ReplicationFactor != 0 || s.Replication != nil {
		create.ReplicationFactor, create.Replication = s.ReplicationFactor, s.Replication
	}
	restore := &clusterv1.RestoreKeyspace{Create: create, Types: keyspace.Types}
	for _, budget := range r.Contents.Budgets {
		if budget.Id == keys.QuotaID(keyspace.Id) {
			restore.Quota = budget.Capacity.GetOnDemand()
		}
	}
	return restore
}

// Finish loads every table, and only then opens them. It tells how many bytes of the backup it has dealt with.
// If it fails, it drops the tables that it has not opened.
func (r *Restore) Finish(ctx context.Context, progress func(bytes int64)) error {
	err := r.backup.eachPart(ctx, r.Tables, progress, func(ctx context.Context, table Table, part *clusterv1.Part) error {
		if err := r.load(ctx, r.targets[table.ID], part.Entries); err != nil {
			return fmt.Errorf("restore table %s.%s: %w", table.Keyspace, table.Name, err)
		}
		return nil
	})
	for opened, table := range r.Contents.Tables {
		if err != nil {
			break
		}
		finish := &clusterv1.FinishRestore{Target: r.targets[table.Id], Stream: table.Definition.Stream, DeletionProtection: table.Definition.DeletionProtection}
		if _, err = r.cluster.do(ctx, &step{Kind: &clusterv1.BackupStepRequest_Finish{Finish: finish}}); err == nil {
			delete(r.targets, table.Id)
		} else {
			err = fmt.Errorf("open table %s.%s, after %d that are restored and stay: %w", table.Definition.Keyspace, table.Definition.Name, opened, err)
		}
	}
	return r.undoAfter(ctx, err)
}

// undoAfter drops the unfinished tables if there is an error, and returns that.
func (r *Restore) undoAfter(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	for _, target := range r.targets {
		if r.cluster.tidy(ctx, &step{Kind: &clusterv1.BackupStepRequest_Finish{Finish: &clusterv1.FinishRestore{Target: target, Abandon: true}}}) != nil {
			return errors.Join(err, fault.New(fault.TableRestoring, "unfinished tables are left, which serve nobody; restore them again, or drop them"))
		}
	}
	return err
}
