package shape

// CreateBackup is a request.
type CreateBackup struct {
	TableName  string `rule:"required,table"`
	BackupName string `rule:"required,name"`
}

// NamedBackup is a request that has only a backup.
type NamedBackup struct {
	BackupArn string `rule:"required,min=37,max=1024"`
}

// ListBackups is a request. Its times are in seconds since 1970.
type ListBackups struct {
	TableName                                string `rule:"table"`
	Limit                                    int64  `rule:"min=1,max=100"`
	TimeRangeLowerBound, TimeRangeUpperBound *float64
	ExclusiveStartBackupArn                  string `rule:"min=37,max=1024"`
	BackupType                               string `rule:"enum=USER|SYSTEM|AWS_BACKUP|ALL"`
}

// RestoreTableFromBackup is a request.
type RestoreTableFromBackup struct {
	NamedBackup
	TargetTableName               string `rule:"required,name"`
	BillingModeOverride           string `rule:"enum=PROVISIONED|PAY_PER_REQUEST"`
	GlobalSecondaryIndexOverride  []GlobalSecondaryIndex
	LocalSecondaryIndexOverride   []LocalSecondaryIndex
	ProvisionedThroughputOverride *ProvisionedThroughput
	OnDemandThroughputOverride    *OnDemandThroughput
	SSESpecificationOverride      *SSESpecification
}
