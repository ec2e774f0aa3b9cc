package dynamodb_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/backup"
	"github.com/hengedb/henge/services/gateway"
	"github.com/hengedb/henge/test/cluster"
)

func keepingBackups(store backup.Store) cluster.Options {
	return cluster.Options{Gateway: func(config *gateway.Config) { config.DynamoDB.Backups = store }}
}

func (b table) beginBackup() (*dynamodb.CreateBackupOutput, error) {
	return b.CreateBackup(b.t.Context(), &dynamodb.CreateBackupInput{TableName: b.name, BackupName: new("nightly")})
}

func (d *door) describeBackup(arn *string) *types.BackupDescription {
	return call(d, d.DescribeBackup, &dynamodb.DescribeBackupInput{BackupArn: arn}).BackupDescription
}

func (d *door) awaitBackup(arn *string) {
	d.eventually(func() bool { return d.describeBackup(arn).BackupDetails.BackupStatus == types.BackupStatusAvailable })
}

func (b table) backUp() *string {
	begun, err := b.beginBackup()
	require.NoError(b.t, err)
	b.awaitBackup(begun.BackupDetails.BackupArn)
	return begun.BackupDetails.BackupArn
}

func restoring(arn *string) *dynamodb.RestoreTableFromBackupInput {
	return &dynamodb.RestoreTableFromBackupInput{BackupArn: arn, TargetTableName: newName()}
}

func (d *door) restore(in *dynamodb.RestoreTableFromBackupInput) table {
	require.Equal(d.t, in.BackupArn, call(d, d.RestoreTableFromBackup, in).TableDescription.RestoreSummary.SourceBackupArn)
	restored := table{d, in.TargetTableName}
	d.eventually(func() bool { return restored.describe().TableStatus == types.TableStatusActive })
	return restored
}

func TestATableComesBackFromItsBackupThroughAnotherGateway(t *testing.T) {
	options := keepingBackups(backup.Directory(t.TempDir()))
	options.Gateways = 2
	d := private(t, options)
	b := d.create("p:S s:N", global("by-g", "g:S", "ALL"), local("by-l", "p:S l:N", "KEYS_ONLY"), streamed(types.StreamViewTypeNewImage), provisioned(5000, 6000))
	b.put("{p: a, s: 1, g: x, l: 9, m: {n: [1, true]}}", "{p: a, s: 2.50, l: 3}", "{p: b, s: 1, g: x, at: 4102444800}")
	require.NoError(t, b.expireBy("at", true))
	b.awaitIndex("by-g", 2)
	items, entries, arn := b.scan(""), b.scan("by-l"), b.backUp()
	call(d, d.DeleteTable, &dynamodb.DeleteTableInput{TableName: b.name})

	d = d.through(1)
	described := d.describeBackup(arn)
	require.Equal(t, b.name, described.SourceTableDetails.TableName)
	require.EqualValues(t, 3, *described.SourceTableDetails.ItemCount)
	require.Len(t, described.SourceTableFeatureDetails.GlobalSecondaryIndexes, 1)
	require.Equal(t, "at", *described.SourceTableFeatureDetails.TimeToLiveDescription.AttributeName)

	again := restoring(arn)
	again.TargetTableName = b.name
	restored := d.restore(again)
	require.Equal(t, items, restored.scan(""))
	require.Equal(t, entries, restored.scan("by-l"))
	restored.awaitIndex("by-g", 2)
	require.EqualValues(t, 6000, *restored.describe().GlobalSecondaryIndexes[0].ProvisionedThroughput.WriteCapacityUnits)
	require.Nil(t, restored.describe().StreamSpecification)
	is[*types.TableAlreadyExistsException](d, try(d, d.RestoreTableFromBackup, again))

	lean := restoring(arn)
	lean.BillingModeOverride, lean.GlobalSecondaryIndexOverride = types.BillingModePayPerRequest, []types.GlobalSecondaryIndex{}
	description := d.restore(lean).describe()
	require.Empty(t, description.GlobalSecondaryIndexes)
	require.Len(t, description.LocalSecondaryIndexes, 1)
	require.Equal(t, types.BillingModePayPerRequest, description.BillingModeSummary.BillingMode)

	lean.TargetTableName, lean.GlobalSecondaryIndexOverride = newName(), definition("p:S", global("by-g", "other:S", "ALL")).GlobalSecondaryIndexes
	d.invalid(try(d, d.RestoreTableFromBackup, lean), "no index by-g")

	require.Equal(t, types.BackupStatusDeleted, call(d, d.DeleteBackup, &dynamodb.DeleteBackupInput{BackupArn: arn}).BackupDescription.BackupDetails.BackupStatus)
	is[*types.BackupNotFoundException](d, try(d, d.RestoreTableFromBackup, restoring(arn)))
	is[*types.BackupNotFoundException](d, try(d, d.DescribeBackup, &dynamodb.DescribeBackupInput{BackupArn: new(*arn + "/../..")}))
	_, err := table{d, new("absent")}.beginBackup()
	is[*types.TableNotFoundException](d, err)
}

func TestBackupsAreListedInPages(t *testing.T) {
	d := private(t, keepingBackups(backup.Directory(t.TempDir())))
	first, second := d.create("p:S"), d.create("p:S")
	var arns []string
	for _, b := range []table{first, second, first} {
		arns = append(arns, *b.backUp())
		d.cluster.Advance(time.Second)
	}
	list := func(in dynamodb.ListBackupsInput) (listed []string) {
		for in.Limit = new(int32(1)); ; {
			page := call(d, d.ListBackups, &in)
			for _, summary := range page.BackupSummaries {
				listed = append(listed, *summary.BackupArn)
			}
			if in.ExclusiveStartBackupArn = page.LastEvaluatedBackupArn; in.ExclusiveStartBackupArn == nil {
				return listed
			}
		}
	}
	middle := d.describeBackup(&arns[1]).BackupDetails.BackupCreationDateTime.Add(-10 * time.Millisecond)
	require.Equal(t, arns, list(dynamodb.ListBackupsInput{}))
	require.Equal(t, arns[1:2], list(dynamodb.ListBackupsInput{TableName: second.name}))
	require.Equal(t, arns[1:], list(dynamodb.ListBackupsInput{TimeRangeLowerBound: &middle}))
	require.Equal(t, arns[:1], list(dynamodb.ListBackupsInput{TimeRangeUpperBound: &middle}))
	require.Empty(t, list(dynamodb.ListBackupsInput{BackupType: types.BackupTypeFilterSystem}))
}

// slowStore makes work wait once its call has answered: the calls' contexts have deadlines, and the jobs' have none.
type slowStore struct {
	backup.Directory
	gate atomic.Pointer[chan struct{}]
}

func (s *slowStore) shut() (open func()) {
	gate := make(chan struct{})
	s.gate.Store(&gate)
	return func() { close(gate) }
}

func (s *slowStore) wait(ctx context.Context) {
	if _, isCall := ctx.Deadline(); !isCall {
		select {
		case <-*s.gate.Load():
		case <-ctx.Done():
		}
	}
}

func (s *slowStore) Put(ctx context.Context, name, file string, contents []byte) error {
	s.wait(ctx)
	return s.Directory.Put(ctx, name, file, contents)
}

func (s *slowStore) Open(ctx context.Context, name, file string) (io.ReadCloser, error) {
	s.wait(ctx)
	return s.Directory.Open(ctx, name, file)
}

func TestLongBackupsAndRestoresGoOnAfterTheirCalls(t *testing.T) {
	store := &slowStore{Directory: backup.Directory(t.TempDir())}
	open := store.shut()
	d := private(t, keepingBackups(store))
	b := d.create("p:S")
	b.put("{p: a}")
	begun, err := b.beginBackup()
	require.NoError(t, err)
	arn := begun.BackupDetails.BackupArn
	require.Equal(t, types.BackupStatusCreating, begun.BackupDetails.BackupStatus)
	is[*types.BackupInUseException](d, try(d, d.DeleteBackup, &dynamodb.DeleteBackupInput{BackupArn: arn}))
	is[*types.BackupInUseException](d, try(d, d.RestoreTableFromBackup, restoring(arn)))
	b.put("{p: later}")
	open()
	d.awaitBackup(arn)

	open = store.shut()
	in := restoring(arn)
	require.True(t, *call(d, d.RestoreTableFromBackup, in).TableDescription.RestoreSummary.RestoreInProgress)
	restored := table{d, in.TargetTableName}
	require.Equal(t, types.TableStatusCreating, restored.describe().TableStatus)
	is[*types.ResourceNotFoundException](d, restored.tryPut(itemOf("{p: early}")))
	open()
	d.eventually(func() bool { return restored.describe().TableStatus == types.TableStatusActive })
	require.Equal(t, []item{itemOf("{p: a}")}, restored.scan(""))

	stored, err := backup.Latest(t.Context(), store.Directory)
	require.NoError(t, err)
	require.NoError(t, os.Remove(filepath.Join(fmt.Sprint(store), stored.Name, stored.Tables[0].Parts[0])))
	// With the store shut, only a check before the table is made can find that.
	defer store.shut()()
	in = restoring(arn)
	d.invalid(try(d, d.RestoreTableFromBackup, in), "is damaged")
	is[*types.ResourceNotFoundException](d, try(d, d.DescribeTable, &dynamodb.DescribeTableInput{TableName: in.TargetTableName}))
}

func TestAGatewayWithoutAStoreSaysSo(t *testing.T) {
	d := shared(t)
	_, err := d.create("p:S").beginBackup()
	d.refused(err, "ContinuousBackupsUnavailableException", "--backups")
	require.Empty(t, call(d, d.ListBackups, &dynamodb.ListBackupsInput{}).BackupSummaries)
}
