package link

import (
	"context"
	"sync"

	"github.com/klauspost/compress/zstd"
	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/environment"
)

// packBytes is the size from which compressing a message gains more than its frame costs.
const packBytes = 128

// The options are valid, so neither constructor can fail.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithAllLitEntropyCompression(true))
		return encoder
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxMessageBytes))
		return decoder
	})
)

// Spanning returns a network that compresses and counts what goes to, and comes back from, the endpoints
// that are far: in another datacenter. Their listeners must be on such a network too.
func Spanning(env environment.Env, network Network, far func(Endpoint) bool) Network {
	return spanning{network, far, env.Counter("henge.cross_datacenter.bytes", "Bytes of the requests sent to other datacenters, and of their answers, as compressed.")}
}

type spanning struct {
	Network
	far   func(Endpoint) bool
	bytes metric.Int64Counter
}

func (s spanning) Dial(endpoint Endpoint) Link {
	if s.far(endpoint) {
		return &farLink{s.Network.Dial(endpoint), s.bytes}
	}
	return s.Network.Dial(endpoint)
}

func (s spanning) Listen(endpoint Endpoint, handler Handler) (Listener, error) {
	return s.Network.Listen(endpoint, unpacking{handler})
}

type farLink struct {
	Link
	bytes metric.Int64Counter
}

func (l *farLink) Start(ctx context.Context, request *clusterv1.Request, done Done) {
	// A small request may have a large answer, which is packed only if its request was.
	if done != nil || request.SizeVT() >= packBytes {
		request = &clusterv1.Request{Kind: &clusterv1.Request_Packed{Packed: pack(request)}}
	}
	if l.Up() {
		l.bytes.Add(ctx, int64(request.SizeVT()))
	}
	if done == nil {
		l.Link.Start(ctx, request, nil)
		return
	}
	l.Link.Start(ctx, request, func(response *clusterv1.Response, err error) {
		l.bytes.Add(ctx, int64(response.SizeVT()))
		if packed := response.GetPacked(); packed != nil {
			response = &clusterv1.Response{}
			if malformed := unpack(packed, response); malformed != nil {
				response, err = nil, errLost
			}
		}
		done(response, err)
	})
}

type unpacking struct{ next Handler }

func (u unpacking) Start(ctx context.Context, request *clusterv1.Request, done Done) {
	packed := request.GetPacked()
	if packed == nil {
		u.next.Start(ctx, request, done)
		return
	}
	request = &clusterv1.Request{}
	if err := unpack(packed, request); err != nil {
		done(nil, err)
		return
	}
	u.next.Start(ctx, request, func(response *clusterv1.Response, err error) {
		if response.SizeVT() >= packBytes {
			response = &clusterv1.Response{Packed: pack(response)}
		}
		done(response, err)
	})
}

func pack(message interface{ MarshalVT() ([]byte, error) }) []byte {
	encoded, _ := message.MarshalVT() // Generated marshalling fails only in foreign types.
	return packer().EncodeAll(encoded, nil)
}

func unpack(packed []byte, message interface{ UnmarshalVTUnsafe([]byte) error }) error {
	encoded, err := unpacker().DecodeAll(packed, nil)
	if err != nil {
		return err
	}
	return message.UnmarshalVTUnsafe(encoded)
}
