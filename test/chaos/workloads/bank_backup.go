package workloads

import (
	"context"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/test/chaos/history"
)

// backupTicks is the rest between backups. One that meets a fault holds every write for a while.
const backupTicks = 60

func backUpOne(w *Worker) {
	w.do(history.Op{Kind: kindBackup, Rows: map[string]int64{}}, func(ctx context.Context, op *history.Op) error {
		err := readCut(ctx, w, op.Rows)
		// A node has restarted, or still keeps the cuts whose answers were lost.
		if fault.Is(err, fault.CursorExpired, fault.LimitExceeded) {
			return fault.New(fault.Unavailable, "%v", err)
		}
		return err
	})
	time.Sleep(backupTicks * w.Tick)
}

// readCut fills in every balance as a backup would hold it.
func readCut(ctx context.Context, w *Worker, balances map[string]int64) error {
	begin := &clusterv1.BeginBackup{Keyspace: schema.DefaultKeyspace, Tables: []string{accountTables[0].name, accountTables[1].name}}
	begun, err := w.Client.BackupStep(ctx, &clusterv1.BackupStepRequest{Kind: &clusterv1.BackupStepRequest_Begin{Begin: begin}})
	if err != nil {
		return err
	}
	cut := begun.Cut
	defer w.Client.BackupStep(ctx, &clusterv1.BackupStepRequest{Kind: &clusterv1.BackupStepRequest_Keep{Keep: &clusterv1.KeepCut{Cut: cut.Id, Release: true}}}) //nolint:errcheck // Or it lapses.
	for _, stored := range cut.Contents.Tables {
		table, err := schema.Compile(stored)
		for i := 0; i < len(cut.Pieces) && err == nil; i++ {
			err = readPiece(ctx, w, table, &clusterv1.ReadCut{Cut: cut.Id, Piece: cut.Pieces[i]}, balances)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readPiece takes one page, which has room for all accounts.
func readPiece(ctx context.Context, w *Worker, table *schema.Table, read *clusterv1.ReadCut, balances map[string]int64) error {
	read.Read = &clusterv1.Read{
		Target: &clusterv1.Target{TableId: table.Id, TableVersion: table.Version}, Limit: limits.PageEntries,
		Span: &clusterv1.Span{Start: keys.TokenStart(table.Id, read.Piece.FirstToken), End: keys.TokenEnd(table.Id, read.Piece.LastToken)},
	}
	response, err := w.Client.BackupStep(ctx, &clusterv1.BackupStepRequest{Kind: &clusterv1.BackupStepRequest_Read{Read: read}})
	for _, entry := range response.GetPage().GetRows() {
		live, err := record.Decode(entry.Record)
		if err != nil {
			return err
		}
		row := table.Row(entry.Key, live)
		balances[strings.Clone(row.Get("key").Proto().GetText())] = row.Get("value").Proto().GetBigint()
	}
	return err
}
