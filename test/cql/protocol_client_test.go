package cql_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/cluster"
)

const (
	opError, opStartup, opReady, opOptions, opSupported = 0x00, 0x01, 0x02, 0x05, 0x06
	opQuery, opResult, opPrepare, opExecute, opRegister = 0x07, 0x08, 0x09, 0x0A, 0x0B
	opEvent, opBatch                                    = 0x0C, 0x0D

	segmentBytes = 1<<17 - 1
)

// message is built, and taken apart, in the protocol's notations.
type message []byte

func (m message) short(n int) message     { return binary.BigEndian.AppendUint16(m, uint16(n)) }
func (m message) int(n int) message       { return binary.BigEndian.AppendUint32(m, uint32(n)) }
func (m message) string(s string) message { return append(m.short(len(s)), s...) }
func (m message) long(s string) message   { return append(m.int(len(s)), s...) }

func (m *message) take(n int) message {
	taken := (*m)[:n]
	*m = (*m)[n:]
	return taken
}

func (m *message) takeInt() int       { return int(int32(binary.BigEndian.Uint32(m.take(4)))) }
func (m *message) takeString() string { return string(m.take(int(binary.BigEndian.Uint16(m.take(2))))) }

func startup(options ...string) message {
	m := message{}.short(len(options) / 2)
	for _, text := range options {
		m = m.string(text)
	}
	return m
}

type frame struct {
	version, flags byte
	stream         int
	op             byte
	body           message
}

func (f frame) bytes() []byte {
	return append(append(message{f.version, f.flags}.short(f.stream), f.op).int(len(f.body)), f.body...)
}

// segment has its checksums from the Go driver.
func segment(payload []byte, selfContained bool) []byte {
	fields := uint32(len(payload))
	if selfContained {
		fields |= 1 << 17
	}
	header := binary.LittleEndian.AppendUint32(nil, fields)[:3]
	header = binary.LittleEndian.AppendUint32(header, gocql.Crc24(header))[:6]
	return binary.LittleEndian.AppendUint32(append(header, payload...), gocql.Crc32(payload))
}

// rawConn sends whatever bytes a test likes.
type rawConn struct {
	t         *testing.T
	socket    *net.TCPConn
	in        *bufio.Reader
	version   byte
	segmented bool
	unpacked  bytes.Buffer
}

func dialRaw(t *testing.T, address string, version byte) *rawConn {
	socket, err := net.Dial("tcp", address)
	require.NoError(t, err)
	t.Cleanup(func() { socket.Close() })
	require.NoError(t, socket.SetDeadline(time.Now().Add(2*cluster.Patience)))
	return &rawConn{t: t, socket: socket.(*net.TCPConn), in: bufio.NewReader(socket), version: version}
}

func startRaw(t *testing.T, address string, version byte, options ...string) *rawConn {
	c := dialRaw(t, address, version)
	require.EqualValues(t, opReady, c.ask(opStartup, startup(append(options, "CQL_VERSION", "3.0.0")...)).op)
	c.segmented = version == 5
	return c
}

func (c *rawConn) write(data []byte) {
	_, err := c.socket.Write(data)
	require.NoError(c.t, err)
}

func (c *rawConn) pack(f frame) (packed []byte) {
	whole := f.bytes()
	if !c.segmented {
		return whole
	}
	for payload := range slices.Chunk(whole, segmentBytes) {
		packed = append(packed, segment(payload, len(whole) <= segmentBytes)...)
	}
	return packed
}

func (c *rawConn) read(n int) message {
	c.t.Helper()
	full := func(from io.Reader, n int) []byte {
		data := make([]byte, n)
		_, err := io.ReadFull(from, data)
		require.NoError(c.t, err)
		return data
	}
	if !c.segmented {
		return full(c.in, n)
	}
	for c.unpacked.Len() < n {
		header := full(c.in, 6)
		fields := binary.LittleEndian.Uint32(header)
		rest := full(c.in, int(fields&segmentBytes)+4)
		payload := rest[:len(rest)-4]
		require.True(c.t, bytes.Equal(segment(payload, fields&(1<<17) != 0), append(header, rest...)), "the checksums")
		c.unpacked.Write(payload)
	}
	return full(&c.unpacked, n)
}

func (c *rawConn) next() frame {
	c.t.Helper()
	h := c.read(9)
	return frame{h[0], h[1], int(int16(binary.BigEndian.Uint16(h[2:]))), h[4], c.read(int(binary.BigEndian.Uint32(h[5:])))}
}

func (c *rawConn) ask(op byte, body message) frame {
	c.t.Helper()
	c.write(c.pack(frame{c.version, 0, 1, op, body}))
	answer := c.next()
	require.Equal(c.t, 1, answer.stream)
	return answer
}

// atOne appends a request's level and flags.
func (c *rawConn) atOne(m message, flags int) message {
	if m = m.short(1); c.version == 5 {
		return m.int(flags)
	}
	return append(m, byte(flags))
}

func (c *rawConn) query(text string) message { return c.atOne(message{}.long(text), 0) }

// must returns the body of a statement's result.
func (c *rawConn) must(text string) message {
	c.t.Helper()
	return c.result(c.ask(opQuery, c.query(text)))
}

func (c *rawConn) result(f frame) message {
	c.t.Helper()
	if f.op != opResult {
		require.Failf(c.t, "no result", "%.300q", f.body)
	}
	return f.body
}

// prepare returns how an EXECUTE of the statement begins.
func (c *rawConn) prepare(text string) message {
	c.t.Helper()
	request := message{}.long(text)
	if c.version == 5 {
		request = request.int(0)
	}
	body := c.result(c.ask(opPrepare, request))[4:]
	ids := message{}.string(body.takeString())
	if c.version == 5 {
		ids = ids.string(body.takeString())
	}
	return slices.Clip(ids)
}

// refused returns what follows the error's text.
func (c *rawConn) refused(f frame, code int, words string) message {
	c.t.Helper()
	require.EqualValues(c.t, opError, f.op)
	got, text := f.body.takeInt(), f.body.takeString()
	require.Equal(c.t, code, got, text)
	require.Contains(c.t, text, words)
	return f.body
}

func (c *rawConn) requireClosed() {
	c.t.Helper()
	_, err := c.in.ReadByte()
	require.ErrorIs(c.t, err, io.EOF)
}

// startTable returns a cluster with a table main.t.
func startTable(t *testing.T, options cluster.Options) (*cluster.Cluster, *rawConn) {
	options.Nodes, options.Ranges = max(options.Nodes, 1), 1
	c := cluster.Start(t, options)
	_, err := c.Client().Schema().CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name: "t", Mode: hengev1.Mode_MODE_TUNABLE, PartitionKey: []string{"k"}, Columns: []*hengev1.Column{{Name: "k", Type: "int"}, {Name: "v", Type: "text"}},
	}})
	require.NoError(t, err)
	return c, startRaw(t, c.CQLAddress(0), 4)
}

func openSession(t *testing.T, address string, adjust ...func(*gocql.ClusterConfig)) *gocql.Session {
	config := gocql.NewCluster(address)
	// Or the driver would take its first node to be on 9042.
	config.Port = int(netip.MustParseAddrPort(address).Port())
	config.Keyspace, config.Timeout, config.ConnectTimeout = "main", cluster.Patience, cluster.Patience
	for _, change := range adjust {
		change(config)
	}
	session, err := config.CreateSession()
	require.NoError(t, err)
	t.Cleanup(session.Close)
	return session
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(cluster.Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		require.False(t, time.Now().After(deadline), "it never came to hold")
	}
}
