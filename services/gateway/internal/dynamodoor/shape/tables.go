package shape

// NamedTable is a request that has only a table, and the part of others that names theirs.
type NamedTable struct {
	TableName string `rule:"demanded,table"`
}

// Empty is a request without members.
type Empty struct{}

// Throughput is what a table or a global index may consume.
type Throughput struct {
	ProvisionedThroughput *ProvisionedThroughput
	OnDemandThroughput    *OnDemandThroughput
	WarmThroughput        *WarmThroughput
}

// TableSettings is what CreateTable and UpdateTable share.
type TableSettings struct {
	NamedTable
	Throughput
	AttributeDefinitions      []AttributeDefinition
	BillingMode               string `rule:"enum=PROVISIONED|PAY_PER_REQUEST"`
	StreamSpecification       *StreamSpecification
	SSESpecification          *SSESpecification
	TableClass                string `rule:"enum=STANDARD|STANDARD_INFREQUENT_ACCESS"`
	DeletionProtectionEnabled *bool
}

// CreateTable is a request.
type CreateTable struct {
	TableSettings
	KeySchema              []KeySchemaElement `rule:"required,min=1,max=2"`
	LocalSecondaryIndexes  []LocalSecondaryIndex
	GlobalSecondaryIndexes []GlobalSecondaryIndex
	Tags                   []Tag
}

// UpdateTable is a request.
type UpdateTable struct {
	TableSettings
	GlobalSecondaryIndexUpdates []GlobalSecondaryIndexUpdate
}

// AttributeDefinition gives a key attribute its type.
type AttributeDefinition struct {
	AttributeName string `rule:"required,min=1,max=255"`
	AttributeType string `rule:"required,enum=B|N|S"`
}

// KeySchemaElement is one attribute of a key.
type KeySchemaElement struct {
	AttributeName string `rule:"required,min=1,max=255"`
	KeyType       string `rule:"required,enum=HASH|RANGE"`
}

// LocalSecondaryIndex is also what a global one begins with.
type LocalSecondaryIndex struct {
	IndexName  string             `rule:"required,name"`
	KeySchema  []KeySchemaElement `rule:"required,min=1,max=8"`
	Projection Projection         `rule:"required"`
}

// GlobalSecondaryIndex may have capacity of its own.
type GlobalSecondaryIndex struct {
	LocalSecondaryIndex
	Throughput
}

// Projection is what an index holds.
type Projection struct {
	ProjectionType   string   `rule:"enum=ALL|INCLUDE|KEYS_ONLY"`
	NonKeyAttributes []string `json:",omitempty" rule:"min=1,max=20"`
}

// GlobalSecondaryIndexUpdate has one of its members.
type GlobalSecondaryIndexUpdate struct {
	Create *GlobalSecondaryIndex
	Update *struct {
		Throughput
		IndexName string `rule:"required,name"`
	}
	Delete *struct {
		IndexName string `rule:"required,name"`
	}
}

// ProvisionedThroughput is in units a second.
type ProvisionedThroughput struct {
	ReadCapacityUnits  int64 `rule:"required,min=1"`
	WriteCapacityUnits int64 `rule:"required,min=1"`
}

// OnDemandThroughput has ceilings, of which -1 means none.
type OnDemandThroughput struct {
	MaxReadRequestUnits  *int64 `rule:"min=-1"`
	MaxWriteRequestUnits *int64 `rule:"min=-1"`
}

// WarmThroughput means nothing to Henge, which has no partitions to make ready.
type WarmThroughput struct {
	ReadUnitsPerSecond  int64
	WriteUnitsPerSecond int64
}

// StreamSpecification turns a stream on or off.
type StreamSpecification struct {
	StreamEnabled  bool   `rule:"required"`
	StreamViewType string `rule:"enum=OLD_IMAGE|KEYS_ONLY|NEW_AND_OLD_IMAGES|NEW_IMAGE"`
}

// SSESpecification asks for encryption with a key of AWS's.
type SSESpecification struct {
	Enabled        bool
	SSEType        string `rule:"enum=AES256|KMS"`
	KMSMasterKeyId string //nolint:revive // It is the API's name.
}

// ListTables is a request.
type ListTables struct {
	ExclusiveStartTableName string `rule:"name"`
	Limit                   int64  `rule:"min=1,max=100"`
}

// UpdateTimeToLive is a request.
type UpdateTimeToLive struct {
	NamedTable
	TimeToLiveSpecification struct {
		Enabled       bool   `rule:"required"`
		AttributeName string `rule:"required,min=1,max=255"`
	} `rule:"required"`
}

// Tag is one of a table's.
type Tag struct {
	Key   string `rule:"required,min=1,max=128"`
	Value string `rule:"required,max=256"`
}

// Resource names what has tags.
type Resource struct {
	ResourceArn string `rule:"required,min=1,max=1283"`
}

// TagResource is a request.
type TagResource struct {
	Resource
	Tags []Tag `rule:"required"`
}

// UntagResource is a request.
type UntagResource struct {
	Resource
	TagKeys []string `rule:"required"`
}

// ListTagsOfResource is a request.
type ListTagsOfResource struct {
	Resource
	NextToken string
}
