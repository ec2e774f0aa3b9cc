package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"
)

// itemTarget implements workload.Target with PutItem and GetItem. An SDK spends more on a call than either server
// does, and would be what is measured, so this only sends what one would.
type itemTarget struct {
	address    string
	consistent bool
	signer     signer
	// tls is nil for a server in the clear.
	tls  *tls.Config
	idle chan *connection
}

type connection struct {
	net.Conn
	responses     *bufio.Reader
	request, body []byte
	response      bytes.Buffer
}

const sdkHeaders = "User-Agent: henge-bench\r\nAccept-Encoding: identity\r\nAmz-Sdk-Request: attempt=1; max=3\r\n"

const callTime = 30 * time.Second

// call has fill append the request's body, and passes use the response's.
func (t *itemTarget) call(ctx context.Context, operation string, fill func([]byte) []byte, use func([]byte) error) (err error) {
	var c *connection
	select {
	case c = <-t.idle:
	default:
		c = &connection{}
		if c.Conn, err = new(net.Dialer).DialContext(ctx, "tcp", t.address); err != nil {
			return err
		}
		if t.tls != nil {
			c.Conn = tls.Client(c.Conn, t.tls)
		}
		c.responses = bufio.NewReader(c)
	}
	c.body = fill(c.body[:0])
	c.request = t.signer.appendHeaders(append(c.request[:0], "POST / HTTP/1.1\r\n"...), t.address, operation, c.body)
	c.request = fmt.Appendf(c.request, "Amz-Sdk-Invocation-Id: %s\r\n%sContent-Length: %d\r\n\r\n%s", uuid.New(), sdkHeaders, len(c.body), c.body)
	if err = c.exchange(); err == nil {
		err = use(c.response.Bytes())
	}
	if err == nil && len(t.idle) < cap(t.idle) {
		t.idle <- c
	} else {
		c.Close()
	}
	return err
}

func (c *connection) exchange() error {
	if err := c.SetDeadline(time.Now().Add(callTime)); err != nil {
		return err
	}
	if _, err := c.Write(c.request); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.responses, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.response.Reset()
	if _, err = c.response.ReadFrom(response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, &c.response)
	}
	return err
}

func (t *itemTarget) Write(ctx context.Context, key uint64, row []byte) error {
	return t.call(ctx, "PutItem", func(body []byte) []byte {
		body = strconv.AppendUint(append(body, `{"TableName":"items","Item":{"k":{"S":"`...), key, 10)
		return append(base64.StdEncoding.AppendEncode(append(body, `"},"v":{"B":"`...), row), `"}}}`...)
	}, func([]byte) error { return nil })
}

func (t *itemTarget) Read(ctx context.Context, key uint64) (row []byte, err error) {
	err = t.call(ctx, "GetItem", func(body []byte) []byte {
		return fmt.Appendf(body, `{"TableName":"items","ConsistentRead":%t,"Key":{"k":{"S":"%d"}}}`, t.consistent, key)
	}, func(response []byte) (err error) {
		if _, rest, found := bytes.Cut(response, []byte(`"B":"`)); found {
			encoded, _, _ := bytes.Cut(rest, []byte(`"`))
			row, err = base64.StdEncoding.AppendDecode(nil, encoded)
		}
		return err
	})
	return row, err
}
