package grpcdoor

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// These work on a PipelineRequest that has passed measure or checkOutlines. A call is decoded only once it is admitted.

// The numbers of PipelineRequest.calls, and of Call.id.
const callsField, idField = 1, 1

// methods names Call's requests, by the numbers of their fields.
var methods = [...]string{4: "Put", 5: "Get", 6: "Update", 7: "Delete", 8: "Query", 9: "TransactWrite", 10: "TransactGet"}

// outlines is the shape of a PipelineRequest, down to the fields of its calls.
var outlines = &shape{fields: []fieldShape{callsField: {known: true, delimited: true, message: &shape{}}}}

func (u undecoded) checkOutlines() error { return new(measurement).walk(u, outlines, 0) }

// calls yields each Call of a PipelineRequest.
func (u undecoded) calls() iter.Seq[undecoded] {
	return func(yield func(undecoded) bool) {
		for rest := u; len(rest) > 0; {
			number, wireType, tagSize := protowire.ConsumeTag(rest)
			if number == callsField {
				if content, _ := protowire.ConsumeBytes(rest[tagSize:]); !yield(content) {
					return
				}
			}
			rest = rest[tagSize+protowire.ConsumeFieldValue(number, wireType, rest[tagSize:]):]
		}
	}
}

// outline returns a Call's id and method, which are enough to refuse it.
func (u undecoded) outline() (id uint64, method string) {
	method = "Pipeline"
	for rest := u; len(rest) > 0; {
		number, wireType, tagSize := protowire.ConsumeTag(rest)
		if number == idField && wireType == protowire.VarintType {
			id, _ = protowire.ConsumeVarint(rest[tagSize:])
		} else if int(number) < len(methods) && methods[number] != "" {
			method = methods[number]
		}
		rest = rest[tagSize+protowire.ConsumeFieldValue(number, wireType, rest[tagSize:]):]
	}
	return id, method
}
