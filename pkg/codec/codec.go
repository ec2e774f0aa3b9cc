// Package codec is the gRPC codec for Henge's messages. It uses their generated marshalling, which
// is several times faster than reflection.
package codec

import (
	"bytes"
	"runtime"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// Codec implements encoding.CodecV2. Messages of other packages take the standard path.
type Codec struct {
	// Alias makes a decoded message's strings and bytes share one buffer. That saves an allocation
	// for each, but keeping any of them keeps the whole message.
	Alias bool
}

type generated interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
	UnmarshalVTUnsafe([]byte) error
}

// Name is that of the standard codec, since the bytes are the same.
func (Codec) Name() string { return proto.Name }

// Counted is a message whose encoding, if it is over a kilobyte, is counted for as long as gRPC holds it.
type Counted struct {
	Message any
	Counter Counter
}

// Counter adds up bytes, which are negative when they are let go.
type Counter interface{ Add(bytes int) }

// countingPool serves one message.
type countingPool struct {
	counter Counter
	// dropped is for an encoding that gRPC never frees, as when its stream is reset just as it is queued.
	dropped runtime.Cleanup
}

func (p *countingPool) Get(size int) *[]byte {
	p.counter.Add(size)
	p.dropped = runtime.AddCleanup(p, p.counter.Add, -size)
	return Buffers.Get(size)
}

func (p *countingPool) Put(buffer *[]byte) {
	p.dropped.Stop()
	p.counter.Add(-len(*buffer))
	Buffers.Put(buffer)
	runtime.KeepAlive(p)
}

// Marshal encodes a message.
func (Codec) Marshal(v any) (mem.BufferSlice, error) {
	counted, isCounted := v.(Counted)
	if isCounted {
		v = counted.Message
	}
	message, ok := v.(generated)
	if !ok {
		return encoding.GetCodecV2(proto.Name).Marshal(v)
	}
	size := message.SizeVT()
	if mem.IsBelowBufferPoolingThreshold(size) {
		encoded := make(mem.SliceBuffer, size)
		_, err := message.MarshalToSizedBufferVT(encoded)
		return mem.BufferSlice{encoded}, err
	}
	pool := Buffers
	if isCounted {
		pool = &countingPool{counter: counted.Counter}
	}
	encoded := pool.Get(size)
	if _, err := message.MarshalToSizedBufferVT(*encoded); err != nil {
		pool.Put(encoded)
		return nil, err
	}
	return mem.BufferSlice{mem.NewBuffer(encoded, pool)}, nil
}

// Unmarshal decodes a message. Unlike the standard codec it does not bound nesting, so a server
// checks what strangers send before calling it.
func (c Codec) Unmarshal(data mem.BufferSlice, v any) error {
	message, ok := v.(generated)
	switch {
	case !ok:
		return encoding.GetCodecV2(proto.Name).Unmarshal(data, v)
	case c.Alias:
		return message.UnmarshalVTUnsafe(joined(data))
	default:
		whole := data.MaterializeToBuffer(Buffers)
		defer whole.Free()
		return message.UnmarshalVT(whole.ReadOnlyData())
	}
}

// joined is data.Materialize, without first clearing the memory that it fills.
func joined(data mem.BufferSlice) []byte {
	parts := make([][]byte, 0, 32)
	for _, buffer := range data {
		parts = append(parts, buffer.ReadOnlyData())
	}
	return bytes.Join(parts, nil)
}
