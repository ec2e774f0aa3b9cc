// Package limits holds the bounds that Henge puts on its users' input. docs/limits.md lists them.
package limits

import "time"

// Sizes, in bytes.
const (
	RequestBytes = 4 << 20
	// RowBytes bounds what one write puts in a row: its column names and values.
	RowBytes = 1 << 20
	// ValueBytes bounds a request's values as they are stored, where 1e99 has a hundred digits.
	ValueBytes = 2 * RequestBytes
	// KeyBytes bounds the partition key's values, and separately the clustering key's.
	KeyBytes = 8 << 10
	// NameBytes bounds the name of a declared column, and AttributeNameBytes that of any other.
	NameBytes          = 255
	AttributeNameBytes = 65_535
	RequestIDBytes     = 64
	// TypeBytes bounds a type as it is written, with its user types spelled out, and UserTypeBytes all those of a keyspace.
	TypeBytes     = 64 << 10
	UserTypeBytes = 512 << 10
	// ResponseBytes keeps a page or batch under the 4 MiB that gRPC clients accept by default.
	ResponseBytes = 3 << 20
)

// Counts.
const (
	// Nesting bounds values, types, conditions and paths.
	Nesting = 32
	// ExpressionDepth bounds a tree of any door: DynamoDB's 300 operators may each be inside the last, above a path.
	ExpressionDepth = 400
	// NumberDigits bounds a number; BigDigits a varint or decimal.
	NumberDigits = 38
	BigDigits    = 1000
	DecimalScale = 10_000

	// RequestValues bounds the values in a request, nested ones included.
	RequestValues = 500_000
	// WriteCells bounds the cells of one write: its columns, and the elements of unfrozen collections.
	WriteCells = 65_535
	// ExpressionSteps bounds the work of a filter on one row, and that of the conditions and computed
	// changes of a transaction in one range. A page ends once its filter has taken as many.
	ExpressionSteps = 2_000_000

	BatchWrites = 1000
	// BatchEdits bounds those that share a timestamp. A statement of CQL may be several.
	BatchEdits     = 50_000
	BatchGets      = 1000
	ConditionTerms = 10_000
	ScanSegments   = 1_000_000

	Columns    = 1024
	KeyColumns = 32
	// Tags bounds a table's, and the next two the characters of a key and of a value.
	Tags           = 50
	TagKeyLength   = 128
	TagValueLength = 256
	KeyspaceRanges = 4096
	// Replicas bounds a keyspace's replication, over all datacenters.
	Replicas = 32
	// Rate bounds a capacity or a quota, in units a second.
	Rate = 1_000_000_000
)

// Indexes.
const (
	// GlobalIndexes, with views, and LocalIndexes are for one table.
	GlobalIndexes = 20
	LocalIndexes  = 20
	// IndexKeys bounds the columns of a partition key, and of a sort key.
	IndexKeys = 4
	// ViewKeys takes its place in a view, which may name all of its table's key.
	ViewKeys = 8
	// IndexKeyBytes bounds one value of them.
	IndexKeyBytes = KeyBytes / IndexKeys
	// ProjectedColumns bounds those that one index names.
	ProjectedColumns = 100
	// IndexEntries and IndexEntryBytes bound one row's entries in one index of a collection.
	IndexEntries    = 1000
	IndexEntryBytes = 2 * RowBytes
)

// A transaction. Its writes together are at most RequestBytes.
const (
	// TransactionItems bounds its writes and checks, or the gets of a TransactGet.
	TransactionItems = 100
	// TransactionReads and TransactionReadBytes bound the gets and pages of an interactive one.
	TransactionReads     = 1000
	TransactionReadBytes = 16 << 20
	// DeletedRows and DeletedBytes bound what one range or partition delete removes atomically from an ordered table.
	DeletedRows  = 10_000
	DeletedBytes = 8 << 20
	// An interactive one is abandoned after TransactionIdle without a request, unless it asks
	// otherwise, and after TransactionTime in all.
	TransactionIdle = 10 * time.Second
	TransactionTime = time.Minute
)

// The work for one page, dead rows included. A page ends once it has reached either.
const (
	PageEntries = 10_000
	PageBytes   = 1 << 20
)

// Users and roles.
const (
	Roles = 10_000
	// What one role may have.
	RoleGrants      = 1000
	RoleRoles       = 100
	RoleCredentials = 16
	RoleBytes       = 256 << 10
	// What one grant may be limited to.
	GrantColumns    = 1000
	GrantPartitions = 100
	// A password's bytes.
	LeastPassword    = 8
	Password         = 256
	CertificateBytes = 16 << 10
)

// Backups.
const (
	// Backups bounds those that run at once, since each keeps the files of its moment from being deleted.
	Backups = 8
	// BackupStepBytes takes the place of RequestBytes. It has room for the largest ordered row: ValueBytes, and its cells' own.
	BackupStepBytes = 2 * ValueBytes
	// BackupIdle is how long storage nodes keep the moment of one that has gone silent.
	BackupIdle = time.Minute
)

// Times.
const (
	// RequestTime is the longest that a gateway works on a request or a page.
	RequestTime = 10 * time.Second
	// LoginTime is how long a token from Login lasts.
	LoginTime = 4 * time.Hour
	// RequestIDTime is how long a request id is remembered at least.
	RequestIDTime = 10 * time.Minute
	// ClockSkew is how far a caller's default timestamp may be from the gateway's clock.
	ClockSkew = time.Minute
	// PurgeDelay is how long a tombstone is kept at least: until no retry of a write from before it is
	// accepted any more.
	PurgeDelay = ClockSkew + RequestTime
	TTL        = 20 * 365 * 24 * time.Hour
)
