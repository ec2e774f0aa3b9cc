package value

// Kind is what a value is. Its numbers are stored, so they never change.
type Kind uint8

// The kinds. No value is of kind Any: it is the kind of an absent value, and of a type that takes
// every value.
const (
	Any Kind = iota
	Null
	Boolean
	Text
	Blob
	Number
	Bigint
	Int
	Smallint
	Tinyint
	Varint
	Decimal
	Float
	Double
	Timestamp
	Date
	Time
	Duration
	UUID
	TimeUUID
	Inet
	List
	Set
	Map
	Tuple
)

var kindNames = [...]string{
	Any: "any", Null: "null", Boolean: "boolean", Text: "text", Blob: "blob", Number: "number",
	Bigint: "bigint", Int: "int", Smallint: "smallint", Tinyint: "tinyint", Varint: "varint",
	Decimal: "decimal", Float: "float", Double: "double", Timestamp: "timestamp", Date: "date",
	Time: "time", Duration: "duration", UUID: "uuid", TimeUUID: "timeuuid", Inet: "inet",
	List: "list", Set: "set", Map: "map", Tuple: "tuple",
}

func (k Kind) String() string { return kindNames[k] }

// Numeric reports whether the kind is some sort of number.
func (k Kind) Numeric() bool { return k >= Number && k <= Double }

// Nested reports whether values of the kind hold other values.
func (k Kind) Nested() bool { return k >= List }

// width is the size of the kind's payload, or 0 if that varies.
func (k Kind) width() int {
	switch k {
	case Boolean, Tinyint:
		return 1
	case Smallint:
		return 2
	case Int, Float, Date:
		return 4
	case Bigint, Double, Timestamp, Time:
		return 8
	case Duration, UUID, TimeUUID:
		return 16
	default:
		return 0
	}
}
