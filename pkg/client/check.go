package client

import (
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

var errTooManyValues = fault.New(fault.LimitExceeded, "a request holds at most %d values; send them in several", limits.RequestValues)

// check refuses a request that a gateway could not decode, and that would therefore break the
// stream for every call on it. It comes before anything that recurses without a bound, as encoding
// does. All other checks are the gateway's.
func check(request proto.Message) *fault.Error {
	var c checker
	c.message(request.ProtoReflect())
	return c.failure
}

// checkWhole checks a request that is sent as a message of its own.
func checkWhole(request proto.Message) *fault.Error {
	if failure := check(request); failure != nil {
		return failure
	}
	return checkSize(proto.Size(request))
}

func checkSize(size int) *fault.Error {
	if size <= limits.RequestBytes {
		return nil
	}
	return fault.New(fault.LimitExceeded, "the request is %d bytes, and the limit is %d; split it, or make its rows smaller", size, limits.RequestBytes)
}

// checker walks a message. Its methods report whether to go on.
type checker struct {
	// How many of each enclose the message in hand.
	values, conditions, computations int
	valuesSeen                       int
	failure                          *fault.Error
}

func (c *checker) message(m protoreflect.Message) bool {
	switch m.Interface().(type) {
	case *hengev1.Value:
		if c.valuesSeen++; c.valuesSeen > limits.RequestValues {
			c.failure = errTooManyValues
			return false
		}
		return c.nested(m, "value", &c.values)
	case *hengev1.Condition:
		return c.nested(m, "condition", &c.conditions)
	case *hengev1.Computed:
		return c.nested(m, "computation", &c.computations)
	}
	m.Range(c.field)
	return c.failure == nil
}

func (c *checker) nested(m protoreflect.Message, what string, depth *int) bool {
	if *depth > limits.Nesting {
		c.failure = fault.New(fault.LimitExceeded, "a %s nests at most %d levels deep; flatten it", what, limits.Nesting)
		return false
	}
	*depth++
	m.Range(c.field)
	*depth--
	return c.failure == nil
}

func (c *checker) field(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
	switch {
	case field.IsMap():
		v.Map().Range(func(key protoreflect.MapKey, element protoreflect.Value) bool {
			return c.single(field.MapKey(), key.Value()) && c.single(field.MapValue(), element)
		})
	case field.IsList() && v.List().Len() > limits.RequestValues:
		c.failure = errTooManyValues
	case field.IsList():
		for i := 0; i < v.List().Len() && c.failure == nil; i++ {
			c.single(field, v.List().Get(i))
		}
	default:
		c.single(field, v)
	}
	return c.failure == nil
}

func (c *checker) single(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
	if field.Kind() == protoreflect.MessageKind {
		return c.message(v.Message())
	}
	if field.Kind() == protoreflect.StringKind && !utf8.ValidString(v.String()) {
		c.failure = fault.New(fault.InvalidRequest, "%s is not valid UTF-8; convert it, or store such bytes as a blob", field.FullName())
	}
	return c.failure == nil
}
