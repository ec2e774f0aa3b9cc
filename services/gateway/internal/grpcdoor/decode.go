package grpcdoor

import (
	"bytes"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

const (
	// A level of a value or condition takes up to three of messages. This is far enough past the
	// stated limit that a request only somewhat over it gets the more exact error.
	maxMessageDepth = 16 * limits.Nesting
	// What decoding and then encoding a request take for each of its bytes and parts.
	bytesPerByte, bytesPerPart = 4, 256
)

var (
	errMalformed = fault.New(fault.InvalidRequest, "the request is not a well-formed message of this method; generate the client again from proto/")
	errTooDeep   = fault.New(fault.LimitExceeded, "a value or condition nests at most %d levels deep", limits.Nesting)
	errTooMany   = fault.New(fault.LimitExceeded, "a request holds at most %d values; send them in several", limits.RequestValues)
)

// undecoded is a request as it arrived. The generated decoder is fast but recurses without bound,
// and a few bytes can become a large struct, so a request is measured before it is decoded.
type undecoded []byte

// measure returns about how much memory the request will take as the message that it should be.
func (u undecoded) measure(message any) (int, error) {
	var m measurement
	err := m.walk(u, shapeOf(message.(proto.Message).ProtoReflect().Descriptor()), 0)
	return bytesPerByte*(len(u)+m.growth) + bytesPerPart*m.parts, err
}

// decode fills a message, which then shares the request's memory.
func (u undecoded) decode(message any) error {
	if message.(interface{ UnmarshalVTUnsafe([]byte) error }).UnmarshalVTUnsafe(u) != nil {
		return errMalformed
	}
	return nil
}

type measurement struct {
	// parts counts nested messages and strings, and values those that are a Value.
	parts, values int
	// growth is the most that numbers gain when their exponents are written out.
	growth int
}

func (m *measurement) walk(encoded []byte, s *shape, depth int) error {
	if depth > maxMessageDepth {
		return errTooDeep
	}
	if s.isValue {
		m.values++
	}
	// A value in a map takes an entry, a key, a Value and its content.
	if m.values > limits.RequestValues || m.parts > 4*limits.RequestValues {
		return errTooMany
	}
	for len(encoded) > 0 {
		number, wireType, tagSize := protowire.ConsumeTag(encoded)
		if tagSize < 0 || wireType == protowire.StartGroupType {
			return errMalformed
		}
		size := protowire.ConsumeFieldValue(number, wireType, encoded[tagSize:])
		// Within a map's entry the decoder trusts the field's number over its wire type.
		field, known := s.field(number)
		if size < 0 || known && field.delimited != (wireType == protowire.BytesType) {
			return errMalformed
		}
		if field.delimited {
			m.parts++
		}
		if field.digits > 0 && bytes.ContainsAny(encoded[tagSize:tagSize+size], "eE") {
			m.growth += field.digits
		}
		if field.message != nil {
			content, _ := protowire.ConsumeBytes(encoded[tagSize:])
			if err := m.walk(content, field.message, depth+1); err != nil {
				return err
			}
		}
		encoded = encoded[tagSize+size:]
	}
	return nil
}

// shape is as much of a message's descriptor as a walk needs, by field number.
type shape struct {
	fields  []fieldShape
	isValue bool
}

type fieldShape struct {
	known, delimited bool
	message          *shape
	// digits is the most that a number in the field can have, or 0 if it holds none that grows.
	digits int
}

func (s *shape) field(number protowire.Number) (fieldShape, bool) {
	if int(number) >= len(s.fields) {
		return fieldShape{}, false
	}
	return s.fields[number], s.fields[number].known
}

var writtenOutDigits = map[protoreflect.FullName]int{"henge.v1.Value.number": 130, "henge.v1.Value.varint": limits.BigDigits}

var shapes sync.Map // protoreflect.MessageDescriptor to *shape

func shapeOf(descriptor protoreflect.MessageDescriptor) *shape {
	s, ok := shapes.Load(descriptor)
	if !ok {
		s, _ = shapes.LoadOrStore(descriptor, buildShape(descriptor, map[protoreflect.FullName]*shape{}))
	}
	return s.(*shape)
}

func buildShape(descriptor protoreflect.MessageDescriptor, built map[protoreflect.FullName]*shape) *shape {
	if s := built[descriptor.FullName()]; s != nil {
		return s
	}
	s := &shape{isValue: descriptor.FullName() == "henge.v1.Value"}
	built[descriptor.FullName()] = s
	for i := range descriptor.Fields().Len() {
		field := descriptor.Fields().Get(i)
		for len(s.fields) <= int(field.Number()) {
			s.fields = append(s.fields, fieldShape{})
		}
		kind := field.Kind()
		described := fieldShape{known: true, delimited: kind == protoreflect.MessageKind || kind == protoreflect.StringKind || kind == protoreflect.BytesKind}
		described.digits = writtenOutDigits[field.FullName()]
		if kind == protoreflect.MessageKind {
			described.message = buildShape(field.Message(), built)
		}
		s.fields[field.Number()] = described
	}
	return s
}
