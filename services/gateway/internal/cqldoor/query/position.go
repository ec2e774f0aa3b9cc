package query

import (
	"github.com/google/uuid"

	"encoding/binary"
	"slices"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

// position is how far a query has got. It goes to the driver as the paging state, and nothing in it needs to be trusted: the
// core checks the token, and the rest only picks among what the same statement may read.
type position struct {
	read int
	// token is where that read goes on, or "" at its start.
	token string
	// returned counts the rows of all pages, and inPartition those of the last partition, which has that key.
	returned, inPartition int
	partition             []byte
	// scanning is set if the first page read no index, which may have been built since.
	scanning bool
	drawn    []uuid.UUID
}

var errPagingState = refusal.New(refusal.Protocol, "Invalid value for the paging state")

func (p *position) encode() (state []byte) {
	scanning := 0
	if p.scanning {
		scanning = 1
	}
	for _, n := range [...]int{p.read, p.returned, p.inPartition, scanning, len(p.token), len(p.partition)} {
		state = binary.AppendUvarint(state, uint64(n))
	}
	state = append(append(state, p.token...), p.partition...)
	for _, id := range p.drawn {
		state = append(state, id[:]...)
	}
	return state
}

func (p *position) decode(state []byte) error {
	var scanning, token, partition int
	for _, field := range [...]*int{&p.read, &p.returned, &p.inPartition, &scanning, &token, &partition} {
		n, size := binary.Uvarint(state)
		if size <= 0 || n > 1<<60 {
			return errPagingState
		}
		*field, state = int(n), state[size:]
	}
	if token+partition > len(state) || (len(state)-token-partition)%len(uuid.Nil) != 0 {
		return errPagingState
	}
	p.scanning, p.token, p.partition = scanning != 0, string(state[:token]), slices.Clone(state[token:token+partition])
	for id := range slices.Chunk(state[token+partition:], len(uuid.Nil)) {
		p.drawn = append(p.drawn, uuid.UUID(id))
	}
	return nil
}
