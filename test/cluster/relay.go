package cluster

import (
	"io"
	"net"
	"sync"
)

// relay holds a gateway's public port through its restarts. A port that was let go could be taken
// by another test's gateway, and this one's clients would then talk to that.
type relay struct {
	socket  net.Listener
	copying sync.WaitGroup

	mu sync.Mutex
	// target is empty while the gateway is down.
	target      string
	connections []net.Conn
}

func startRelay(listen string) (*relay, error) {
	socket, err := net.Listen("tcp", listen)
	if err != nil {
		return nil, err
	}
	r := &relay{socket: socket}
	r.copying.Go(func() {
		for {
			caller, err := socket.Accept()
			if err != nil {
				return
			}
			if !r.connect(caller) {
				_ = caller.Close()
			}
		}
	})
	return r, nil
}

func (r *relay) connect(caller net.Conn) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.target == "" {
		return false
	}
	callee, err := net.Dial("tcp", r.target)
	if err != nil {
		return false
	}
	r.connections = append(r.connections, caller, callee)
	for _, ends := range [][2]net.Conn{{caller, callee}, {callee, caller}} {
		r.copying.Go(func() {
			_, _ = io.Copy(ends[0], ends[1])
			_ = ends[0].Close()
		})
	}
	return true
}

func (r *relay) forwardTo(address string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.target = address
}

// sever breaks every connection, and turns away new ones until forwardTo.
func (r *relay) sever() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, connection := range r.connections {
		_ = connection.Close()
	}
	r.target, r.connections = "", nil
}

func (r *relay) stop() {
	_ = r.socket.Close()
	r.sever()
	r.copying.Wait()
}
