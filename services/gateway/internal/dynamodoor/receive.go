package dynamodoor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

const (
	maxBody = 16 << 20
	// smallBody is how much of a request is read without room being set aside for it.
	smallBody = 64 << 10
	// A caller that holds room has holdPatience for each holdBytes.
	holdPatience, holdBytes = 5 * time.Second, 256 << 10
	// Decoded, a request takes about so many times its bytes, and so much more for each of its values.
	decodedFactor, decodedValueBytes = 3, 128
)

var (
	errTooLarge = refusal.New(refusal.TooLarge, "A request is at most %d bytes", maxBody)
	errCutShort = refusal.New(refusal.Serialization, "The request's body ended early, or came too slowly")
	bodies      = sync.Pool{New: func() any { return &bytes.Buffer{} }}
)

// receive reads a request, and decodes it if its caller logs in and the budget has room.
func (c *call) receive(ctx context.Context, w http.ResponseWriter, op operation) (handle func(*call) error, err error) {
	r := c.request
	if r.ContentLength > maxBody {
		return nil, errTooLarge
	}
	body := bodies.Get().(*bytes.Buffer)
	defer bodies.Put(body)
	body.Reset()

	// A sender shows that it is sending before it gets any room.
	_, err = io.CopyN(body, r.Body, smallBody)
	if err == nil {
		size := int(r.ContentLength)
		if size < 0 {
			size = maxBody
		}
		release, refused := c.arrivals.Reserve(ctx, size)
		if refused != nil {
			return nil, refused
		}
		defer release()
		body = bytes.NewBuffer(append(make([]byte, 0, max(r.ContentLength, smallBody)+bytes.MinRead), body.Bytes()...))
		err = readRest(w, body, r.Body)
	}
	switch {
	case body.Len() > maxBody:
		return nil, errTooLarge
	case !errors.Is(err, io.EOF):
		return nil, errCutShort
	}
	if err := c.finishLogin(ctx, body.Bytes()); err != nil {
		return nil, err
	}
	if c.ticket, err = c.budget.Admit(decodedFactor*body.Len() + decodedValueBytes*bytes.Count(body.Bytes(), []byte{','})); err != nil {
		return nil, err
	}
	return op.decode(body.Bytes())
}

// readRest returns io.EOF once it has all, and nil if there is too much.
func readRest(w http.ResponseWriter, body *bytes.Buffer, from io.Reader) (err error) {
	connection := http.NewResponseController(w)
	for err == nil && body.Len() <= maxBody {
		now := time.Now()
		if err = errors.Join(connection.SetReadDeadline(now.Add(holdPatience)), connection.SetWriteDeadline(now.Add(2*stallPatience))); err == nil {
			_, err = io.CopyN(body, from, holdBytes)
		}
	}
	// The server goes on reading, to notice if the caller leaves.
	if errors.Is(err, io.EOF) {
		_ = connection.SetReadDeadline(time.Time{})
	}
	return err
}
