// Package codec is the gRPC codec for Henge's messages. It uses their generated marshalling, which
// is several times faster than reflection.
package codec

import (
	"bytes"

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

// Watched is a generated message, of more than a kilobyte, whose Gone is closed once gRPC has done with its encoding:
// that is sent, dropped or compressed. It may stay open if the connection ends.
type Watched struct {
	Message any
	Gone    chan<- struct{}
}

type watchedPool struct {
	mem.BufferPool
	gone chan<- struct{}
}

func (p watchedPool) Put(buffer *[]byte) {
	p.BufferPool.Put(buffer)
	close(p.gone)
}

// Marshal encodes a message.
func (Codec) Marshal(v any) (mem.BufferSlice, error) {
	var returnTo mem.BufferPool = Buffers
	if watched, ok := v.(Watched); ok {
		v, returnTo = watched.Message, watchedPool{Buffers, watched.Gone}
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
	encoded := Buffers.Get(size)
	if _, err := message.MarshalToSizedBufferVT(*encoded); err != nil {
		Buffers.Put(encoded)
		return nil, err
	}
	return mem.BufferSlice{mem.NewBuffer(encoded, returnTo)}, nil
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
