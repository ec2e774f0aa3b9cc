package grpcdoor

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// These work on a PipelineRequest that has been measured, and so is well formed. A call is decoded
// only once it is admitted.

// The numbers of PipelineRequest.calls, and of the first of Call's requests.
const (
	callsField        = 1
	firstRequestField = 4
)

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

// outline returns a Call with its request emptied, which is enough to refuse it.
func (u undecoded) outline() (outline undecoded) {
	for rest := u; len(rest) > 0; {
		number, wireType, size := protowire.ConsumeField(rest)
		if number < firstRequestField {
			outline = append(outline, rest[:size]...)
		} else if wireType == protowire.BytesType {
			outline = protowire.AppendBytes(protowire.AppendTag(outline, number, wireType), nil)
		}
		rest = rest[size:]
	}
	return outline
}
