package dynamodoor

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/hengedb/henge/pkg/backup"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/tables"
)

// maxOpened bounds the manifests that one page of a list reads.
const maxOpened = 200

func (c *call) backupARN(table, name string) string {
	return shape.ARN{Region: c.region(), Account: shape.Account, Table: table, Kind: shape.BackupKind, Name: name}.String()
}

// backupDetails calls one that was cut short deleted, as the API has no other word for it.
func (c *call) backupDetails(m *backup.Manifest) tables.Object {
	status := "DELETED"
	if m.Complete {
		status = "AVAILABLE"
	} else if m.Running(c.env.Now()) {
		status = "CREATING"
	}
	return tables.Object{
		"BackupArn": c.backupARN(m.Tables[0].Name, m.Name), "BackupName": m.Label, "BackupStatus": status, "BackupType": "USER",
		"BackupCreationDateTime": tables.Seconds(m.Taken.UnixMicro()), "BackupSizeBytes": m.Total().Bytes,
	}
}

// backupDescription has the BackupDetails even if it fails.
func (c *call) backupDescription(b *backup.Backup) (tables.Object, error) {
	description := tables.Object{"BackupDetails": c.backupDetails(&b.Manifest)}
	if b.Locked() {
		return description, nil
	}
	contents, err := b.Definitions(c.ctx)
	if err != nil {
		return description, err
	}
	t, err := tables.InBackup(contents)
	if err != nil {
		return description, err
	}
	table := t.Describe(c.region(), "", nil)
	only := func(names ...string) tables.Object {
		some := maps.Clone(table)
		maps.DeleteFunc(some, func(name string, _ any) bool { return !slices.Contains(names, name) })
		return some
	}
	source, features := only("TableName", "TableArn", "TableId", "KeySchema", "ProvisionedThroughput", "OnDemandThroughput"), only("GlobalSecondaryIndexes", "LocalSecondaryIndexes")
	source["TableCreationDateTime"], source["BillingMode"] = table["CreationDateTime"], table["BillingModeSummary"].(tables.Object)["BillingMode"]
	source["ItemCount"] = b.Total().Rows
	if stream := table["StreamSpecification"]; stream != nil {
		features["StreamDescription"] = stream
	}
	if expiry := t.Table.Definition.Expiry; expiry != nil {
		features["TimeToLiveDescription"] = tables.Object{"TimeToLiveStatus": "ENABLED", "AttributeName": expiry.Column}
	}
	description["SourceTableDetails"], description["SourceTableFeatureDetails"] = source, features
	return description, nil
}

func (c *call) describeBackup(r *shape.NamedBackup) error {
	cluster, err := c.backups("")
	if err != nil {
		return err
	}
	b, err := c.openBackup(cluster, r.BackupArn)
	if b == nil {
		return lasting(err)
	}
	description, err := c.backupDescription(b)
	return cmp.Or(lasting(err), c.member("BackupDescription", description))
}

func (c *call) listBackups(r *shape.ListBackups) error {
	summaries := []tables.Object{}
	if _, err := c.backups(""); errors.Is(err, errNoStore) || err == nil && (r.BackupType == "SYSTEM" || r.BackupType == "AWS_BACKUP") {
		return c.member("BackupSummaries", summaries)
	} else if err != nil {
		return err
	}
	names, err := backup.Names(c.ctx, c.Backups)
	if err != nil {
		return err
	}
	after, _ := shape.ParseARN(r.ExclusiveStartBackupArn)
	names = slices.DeleteFunc(names, func(name string) bool { return name <= after.Name })
	for i, name := range names {
		// It may have been deleted since, and one without a sound manifest is of no known table.
		b, err := backup.Open(c.ctx, c.Backups, name)
		if err != nil && !errors.Is(err, backup.ErrNotFound) && !fault.Is(err, fault.Corrupt) {
			return err
		}
		table := "unlisted"
		if err == nil && c.ours(b) && listed(r, b) {
			summary := c.backupDetails(&b.Manifest)
			table = b.Tables[0].Name
			summary["TableName"], summary["TableArn"] = table, c.arn(table, "")
			summaries = append(summaries, summary)
		}
		if i+1 < len(names) && (len(summaries) == pageOf(r.Limit) || i+1 == maxOpened) {
			c.text("LastEvaluatedBackupArn", c.backupARN(table, name))
			break
		}
	}
	return c.member("BackupSummaries", summaries)
}

func listed(r *shape.ListBackups, b *backup.Backup) bool {
	taken := tables.Seconds(b.Taken.UnixMicro())
	return (r.TableName == "" || r.TableName == b.Tables[0].Name) &&
		(r.TimeRangeLowerBound == nil || taken >= *r.TimeRangeLowerBound) && (r.TimeRangeUpperBound == nil || taken < *r.TimeRangeUpperBound)
}
