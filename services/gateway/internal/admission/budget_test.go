package admission

import (
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/environment"
)

const limit = 8 << 20

func admit(t *testing.T, b *Budget, bytes int) *Ticket {
	ticket, err := b.Admit(bytes)
	require.NoError(t, err)
	return &ticket
}

func TestLargeRequestsAndAnswersLeaveRoomForSmallOnes(t *testing.T) {
	b := NewBudget(environment.Silent(), limit)
	unsent := admit(t, b, 0)
	unsent.Shrink(limit / 4 * 3)

	_, err := b.Admit(large)
	require.ErrorIs(t, err, ErrOverloaded)
	small := admit(t, b, 0)
	require.NoError(t, small.Gather(100))
	require.ErrorIs(t, small.Gather(large), ErrOverloaded)
	render := func() error { return small.Render(t.Context(), large, func() (int, error) { return large, nil }) }
	require.ErrorIs(t, small.Read(t.Context(), render), ErrOverloaded)
	require.NoError(t, render(), "the row of a write that has been made")

	small.Answered()
	small.Release()
	unsent.Release()
	require.Zero(t, b.used.Load()|b.unsent.Load()|b.queue.length.Load())
}

func TestRequestsThatWaitForTheirOwnCallerTakeNoRoomInTheQueue(t *testing.T) {
	b := NewBudget(environment.Silent(), limit)
	b.queue.room.Store(1)
	waiting := admit(t, b, 0)
	require.NoError(t, waiting.Aside(func() error {
		other, err := b.Admit(0)
		other.Release()
		return err
	}))
	require.EqualValues(t, 1, b.queue.length.Load())
	waiting.Release()
	require.Zero(t, b.queue.length.Load())
}

// connect returns both ends. The door's arrives once it is accepted.
func connect(t *testing.T, socket net.Listener) (caller net.Conn, door <-chan net.Conn) {
	caller, err := net.Dial("tcp", socket.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { caller.Close() })
	accepted := make(chan net.Conn, 1)
	go func() {
		conn, _ := socket.Accept()
		accepted <- conn
	}()
	return caller, accepted
}

func listen(t *testing.T, b *Budget) net.Listener {
	socket, err := b.Listen("127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { socket.Close() })
	return socket
}

func TestTheDoorsShareALimitOnConnections(t *testing.T) {
	b := NewBudget(environment.Silent(), limit)
	b.sockets.most = 1
	one, other := listen(t, b), listen(t, b)
	_, accepted := connect(t, one)
	first := <-accepted

	refused, accepted := connect(t, other)
	_, err := refused.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
	require.NoError(t, first.Close())
	require.Error(t, first.Close())
	third, err := net.Dial("tcp", other.Addr().String())
	require.NoError(t, err)
	defer third.Close()
	require.NoError(t, (<-accepted).Close())
	require.Zero(t, b.sockets.open.Load())
}

func TestACallerWhoTakesNoAnswerIsCutOffWhenRoomIsShort(t *testing.T) {
	b := NewBudget(environment.Silent(), limit)
	_, accepted := connect(t, listen(t, b))
	admit(t, b, 0).Shrink(limit / 4 * 3)
	_, err := (<-accepted).Write(make([]byte, 64<<20))
	require.ErrorIs(t, err, net.ErrClosed)
	require.Zero(t, b.sockets.open.Load())
}
