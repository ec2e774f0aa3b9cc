package backup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/limits"
)

const (
	// partBytes is the size, before compression, at which a part ends.
	partBytes   = 4 << 20
	putsAtOnce  = 3
	keepingPace = limits.BackupIdle / 6
)

// Taking is a backup whose moment has been fixed.
type Taking struct {
	*Backup
	cluster Cluster
	cut     *clusterv1.Cut
}

// Begin fixes the moment, and stores the definitions. Finish must follow.
func Begin(ctx context.Context, cluster Cluster, store Store, asked *clusterv1.BeginBackup, label string) (*Taking, error) {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never fails.
	key, err := cluster.Key(ctx, salt)
	if err != nil {
		return nil, err
	}
	t := &Taking{Backup: &Backup{store: store}, cluster: cluster}
	if len(key) > 0 {
		if t.codec, err = newCodec(key); err != nil {
			return nil, err
		}
		t.Salt = salt
	}
	response, err := cluster.do(ctx, &step{Kind: &clusterv1.BackupStepRequest_Begin{Begin: asked}})
	if err != nil {
		return nil, err
	}
	t.cut, t.Label = response.Cut, label
	t.Cluster, t.Taken, t.Updated = t.cut.Contents.Cluster.Id, time.UnixMicro(t.cut.Time).UTC(), time.Now().UTC()
	t.Name = fmt.Sprintf("%s-%x", t.Taken.Format(nameLayout), t.cut.Id[:4])
	for _, table := range t.cut.Contents.Tables {
		t.Tables = append(t.Tables, Table{ID: table.Id, Keyspace: table.Definition.Keyspace, Name: table.Definition.Name})
	}
	if err := t.putFirstFiles(ctx); err != nil {
		t.release(ctx)
		return nil, fmt.Errorf("write to %s: %w", store, err)
	}
	return t, nil
}

// putFirstFiles begins with the manifest, so that a folder without one is always damaged.
func (t *Taking) putFirstFiles(ctx context.Context) error {
	file, err := t.codec.encode(t.cut.Contents)
	if t.Contents = digest(file); err == nil {
		err = t.putManifest(ctx, t.Manifest)
	}
	if err != nil {
		return err
	}
	return t.store.Put(ctx, t.Name, t.Contents, file)
}

// Finish copies the rows, and tells of its progress. If it fails, it deletes what it has written.
func (t *Taking) Finish(ctx context.Context, progress func(Amount)) error {
	var keeping lifecycle.Stack
	begun := t.Manifest
	keeping.Go(func(ctx context.Context) { t.keep(ctx, begun) })
	t.Tables = slices.Clone(t.Tables)
	err := t.copyTables(ctx, progress)
	_ = keeping.Stop(context.WithoutCancel(ctx)) // Loops do not fail.
	// Someone may have deleted the folder meanwhile, and later files have then made it again.
	if t.release(ctx); err == nil {
		_, err = t.Definitions(ctx)
	}
	if err == nil {
		t.Complete, t.Updated = true, time.Now().UTC()
		err = t.putManifest(ctx, t.Manifest)
	}
	if err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limits.RequestTime)
	defer cancel()
	return errors.Join(err, t.store.Delete(ctx, t.Name))
}

// keep tells the nodes, and whoever lists the store, that the backup goes on. One miss does no harm.
func (t *Taking) keep(ctx context.Context, begun Manifest) {
	for lifecycle.Sleep(ctx, keepingPace) {
		_, _ = t.cluster(ctx, &step{Kind: &clusterv1.BackupStepRequest_Keep{Keep: &clusterv1.KeepCut{Cut: t.cut.Id}}})
		// A put that was given up could still land, after the last.
		putting, cancel := context.WithTimeout(context.WithoutCancel(ctx), limits.BackupIdle)
		begun.Updated = time.Now().UTC()
		_ = t.putManifest(putting, begun)
		cancel()
	}
}

func (t *Taking) release(ctx context.Context) {
	_ = t.cluster.tidy(ctx, &step{Kind: &clusterv1.BackupStepRequest_Keep{Keep: &clusterv1.KeepCut{Cut: t.cut.Id, Release: true}}}) // Or it lapses.
}

func (t *Taking) copyTables(ctx context.Context, progress func(Amount)) error {
	putting, ctx := errgroup.WithContext(ctx)
	putting.SetLimit(1 + putsAtOnce)
	putting.Go(func() error {
		var total Amount
		for i, stored := range t.cut.Contents.Tables {
			table := &t.Tables[i]
			err := t.readParts(ctx, stored, func(part *clusterv1.Part, rows int64) error {
				file, err := t.codec.encode(part)
				name, size := digest(file), int64(len(file))
				putting.Go(func() error { return t.store.Put(ctx, t.Name, name, file) })
				table.Parts, table.Rows, table.Bytes = append(table.Parts, name), table.Rows+rows, table.Bytes+size
				total.Rows, total.Bytes = total.Rows+rows, total.Bytes+size
				progress(total)
				return err
			})
			if err != nil {
				return fmt.Errorf("back up table %s.%s: %w", table.Keyspace, table.Name, err)
			}
		}
		return nil
	})
	return putting.Wait()
}
