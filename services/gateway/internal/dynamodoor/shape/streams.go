package shape

// ListStreams is a request.
type ListStreams struct {
	TableName               string `rule:"table"`
	Limit                   int64  `rule:"min=1"`
	ExclusiveStartStreamArn string `rule:"min=37,max=1024"`
}

// DescribeStream is a request.
type DescribeStream struct {
	StreamArn             string `rule:"required,min=37,max=1024"`
	Limit                 int64  `rule:"min=1"`
	ExclusiveStartShardId string `rule:"min=28,max=65"` //nolint:revive // It is the API's name.
	ShardFilter           *struct {
		Type    string `rule:"required,enum=CHILD_SHARDS"`
		ShardId string `rule:"required,min=28,max=65"` //nolint:revive // It is the API's name.
	}
}

// GetShardIterator is a request.
type GetShardIterator struct {
	StreamArn         string `rule:"required,min=37,max=1024"`
	ShardId           string `rule:"required,min=28,max=65"` //nolint:revive // It is the API's name.
	ShardIteratorType string `rule:"required,enum=AFTER_SEQUENCE_NUMBER|LATEST|AT_SEQUENCE_NUMBER|TRIM_HORIZON|AT_TIMESTAMP"`
	SequenceNumber    string `rule:"min=21,max=40"`
	Timestamp         *float64
}

// GetRecords is a request.
type GetRecords struct {
	ShardIterator string `rule:"required,min=1,max=2048"`
	Limit         int64  `rule:"min=1,max=1000"`
}
