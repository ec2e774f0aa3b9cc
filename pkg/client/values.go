package client

import (
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Columns is a row or a key: values by column name.
type Columns = map[string]*hengev1.Value

// Null returns the null value.
func Null() *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Null{Null: true}}
}

// Boolean returns true or false.
func Boolean(truth bool) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Boolean{Boolean: truth}}
}

// Text returns a text value, which must be UTF-8.
func Text(text string) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Text{Text: text}}
}

// Blob returns a value that shares the bytes.
func Blob(bytes []byte) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Blob{Blob: bytes}}
}

// Number returns an exact decimal, written as "8.3" or "2e2".
func Number(digits string) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Number{Number: digits}}
}

// Bigint returns an integer, which any numeric column takes if it can hold it exactly.
func Bigint(integer int64) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Bigint{Bigint: integer}}
}

// Double returns a floating-point number.
func Double(number float64) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Double{Double: number}}
}

// Timestamp returns an instant, to the millisecond.
func Timestamp(instant time.Time) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Timestamp{Timestamp: instant.UnixMilli()}}
}

// List returns the elements in order.
func List(elements ...*hengev1.Value) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_List{List: &hengev1.Values{Values: elements}}}
}

// Set returns a set of members of one kind.
func Set(members ...*hengev1.Value) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Set{Set: &hengev1.Values{Values: members}}}
}

// Document returns a map with text keys.
func Document(fields map[string]*hengev1.Value) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Document{Document: &hengev1.Document{Fields: fields}}}
}
