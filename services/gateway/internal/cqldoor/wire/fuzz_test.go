package wire

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

var framings = []Framing{{}, {Compression: LZ4}, {Compression: Snappy}, {Segments: true}, {Segments: true, Compression: LZ4}}

func versionOf(framing Framing) int {
	if framing.Segments {
		return V5
	}
	return V4
}

// send encodes frames as a client would: the encoder's own, with the direction turned round.
func send(framing Framing, opcode Opcode, bodies ...[]byte) []byte {
	var e Encoder
	var out []byte
	for i, body := range bodies {
		r := &Response{Header: Header{Version: versionOf(framing), Stream: int16(i), Opcode: opcode}, Framing: framing, Body: body[:len(body)/2], Rows: body[len(body)/2:]}
		if !framing.Segments {
			e.Add(r)
			start := len(out)
			out = append(out, e.Take()...)
			out[start] &^= fromServer
			continue
		}
		frame := appendFrame(nil, r)
		frame[0] &^= fromServer
		if len(e.pending)+len(frame) > maxPayload {
			e.seal()
		}
		e.pending, e.compression = append(e.pending, frame...), framing.Compression
	}
	return append(out, e.Take()...)
}

// receive reads until the stream ends or breaks.
func receive(framing Framing, stream []byte, each func(Header, []byte)) error {
	r := NewReader(bytes.NewReader(stream))
	for r.Agree(framing); r.Await() == nil; {
		h, err := r.Header()
		if err == nil {
			err = CheckSize(h.Length)
		}
		if err != nil {
			return err
		}
		body := make([]byte, h.Length)
		if err = r.Fill(body); err == nil {
			body, err = framing.Compression.Expand(h, body)
		}
		if err != nil {
			return err
		}
		each(h, body)
	}
	return nil
}

func requireRefusal(t *testing.T, err error) {
	if refused, ok := errors.AsType[*refusal.Error](err); err != nil {
		require.True(t, ok && refused.Code == refusal.Protocol, "%v", err)
	}
}

func TestFramesSurviveEveryFraming(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	var bodies [][]byte
	for _, size := range []int{0, 1, worthCompressing, bufferBytes, 7, maxPayload - headerBytes, maxPayload - headerBytes + 1, 0, 2*maxPayload - headerBytes, 1 << 20, 3} {
		noise := make([]byte, size)
		_, _ = random.Read(noise)
		bodies = append(bodies, noise, bytes.Repeat([]byte{'a'}, size))
	}
	for _, framing := range framings {
		count := 0
		require.NoError(t, receive(framing, send(framing, Query, bodies...), func(h Header, body []byte) {
			require.EqualValues(t, count, h.Stream)
			require.True(t, bytes.Equal(bodies[count], body), "frame %d in %v", count, framing)
			count++
		}))
		require.Len(t, bodies, count)
	}
}

func TestEveryCutAndEveryFlippedBitOfASegmentIsNoticed(t *testing.T) {
	for _, framing := range framings {
		whole := send(framing, Query, bytes.Repeat([]byte("stone"), 120))
		broken := func(stream []byte) {
			err := receive(framing, stream, func(Header, []byte) { require.Fail(t, "a broken frame was taken") })
			require.Error(t, err)
			requireRefusal(t, err)
		}
		for length := 1; length < len(whole); length++ {
			broken(whole[:length])
		}
		for bit := 0; framing.Segments && bit < 8*len(whole); bit++ {
			flipped := bytes.Clone(whole)
			flipped[bit/8] ^= 1 << (bit % 8)
			broken(flipped)
		}
	}
}

var messages = map[Opcode]string{
	Startup:  "\x00\x01\x00\x0bCQL_VERSION\x00\x053.0.0",
	Register: "\x00\x01\x00\x0dSCHEMA_CHANGE",
	Prepare:  "\x00\x00\x00\x05USE a\x00\x00\x00\x01\x00\x01k",
	Query:    "\x00\x00\x00\x05USE a\x00\x04\x7d\x00\x02\x00\x01a\xff\xff\xff\xfe\x00\x01b\x00\x00\x00\x01x\x00\x00\x00\x09\x00\x00\x00\x01s\x00\x08\x00\x00\x00\x00\x00\x00\x00\x07",
	Execute:  "\x00\x02id\x00\x01m\x00\x01\x00\x00\x00\x83\x00\x01\xff\xff\xff\xff\x00\x01k",
	Batch:    "\x01\x00\x02\x00\x00\x00\x00\x01q\x00\x00\x01\x00\x02id\x00\x01\x00\x00\x00\x00\x00\x04\x00",
}

// FuzzFrames also has the input put in a valid segment, since no mutation gets past a checksum.
func FuzzFrames(f *testing.F) {
	for i, framing := range framings {
		for opcode, message := range messages {
			f.Add(uint8(i), send(framing, opcode, []byte(message), bytes.Repeat([]byte(message), 50)))
		}
		f.Add(uint8(i), []byte("\x04\x01\x00\x00\x07\x00\x00\x00\x05\xff\xff\xff\xff\x0f"))
		f.Add(uint8(i), []byte("\x05\x00\x00\x00\x07\x00\x00\x00\x05US"))
	}
	f.Fuzz(func(t *testing.T, choice uint8, stream []byte) {
		framing := framings[int(choice)%len(framings)]
		check := func(_ Header, body []byte) { require.LessOrEqual(t, len(body), limits.RequestBytes) }
		requireRefusal(t, receive(framing, stream, check))
		if framing.Segments && len(stream) <= maxPayload {
			requireRefusal(t, receive(framing, framing.Compression.appendSegment(nil, stream, choice > 127), check))
		}
	})
}

func FuzzRequest(f *testing.F) {
	for opcode, message := range messages {
		for _, v5 := range []bool{false, true} {
			f.Add(byte(opcode), byte(0), v5, []byte(message))
			f.Add(byte(opcode), byte(customPayload), v5, []byte("\x00\x01\x00\x0btraceparent\x00\x00\x00\x01x"+message))
		}
	}
	f.Fuzz(func(t *testing.T, opcode, flags byte, v5 bool, body []byte) {
		var r Request
		err := r.Decode(Header{Version: versionOf(Framing{Segments: v5}), Flags: flags, Opcode: Opcode(opcode)}, body)
		require.LessOrEqual(t, len(r.Values)+len(r.Batch)+len(r.Events)+len(r.Options), len(body), "memory follows the input's size")
		if err == nil {
			require.NotZero(t, r.Level.Consistency())
			require.True(t, r.Names == nil || len(r.Names) == len(r.Values))
		} else if refusal.From(err, refusal.Other).Code == refusal.Protocol {
			require.ErrorContains(t, err, "at byte")
		} else {
			require.ErrorContains(t, err, "now_in_seconds")
		}
	})
}
