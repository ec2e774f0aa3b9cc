package localetcd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"

	"github.com/hengedb/henge/pkg/lifecycle"
)

const (
	dialPatience  = 2 * time.Second
	rollCallPause = 100 * time.Millisecond
	rejoinTimeout = 10 * time.Second
	rejoinPause   = time.Second
)

var errOtherMembers = errors.New("the others were founded with another list of members, which cannot change")

// showEmpty opens the port by which the others know that this member has no data.
func showEmpty(clientAddress string) (io.Closer, error) {
	socket, err := net.Listen("tcp", shifted(clientAddress, emptyOffset))
	if err != nil {
		return nil, err
	}
	go func() {
		for conn, err := socket.Accept(); err == nil; conn, err = socket.Accept() {
			conn.Close()
		}
	}()
	return socket, nil
}

// foundOrRejoin returns the state in which a member without data is to start etcd. Founding takes every member,
// and not just a majority: one that is away may have the only copy of a cluster.
func foundOrRejoin(ctx context.Context, config Config) (state string, err error) {
	defer time.AfterFunc(5*time.Second, func() {
		config.Log.Info("this member of etcd has no data, and waits for all the others")
	}).Stop()
	open := func(address string) bool {
		conn, err := (&net.Dialer{Timeout: dialPatience}).DialContext(ctx, "tcp", address)
		if err == nil {
			conn.Close()
		}
		return err == nil
	}
	others := config.Members.others()
	// A member opens its port for clients only once the cluster is founded.
	for !slices.ContainsFunc(others, open) {
		if !slices.ContainsFunc(others, func(address string) bool { return !open(shifted(address, emptyOffset)) }) {
			return embed.ClusterStateFlagNew, nil
		}
		if !lifecycle.Sleep(ctx, rollCallPause) {
			return "", ctx.Err()
		}
	}
	return embed.ClusterStateFlagExisting, rejoin(ctx, config)
}

// rejoin has the others take a member without data as a new one. Under its old id it might go back on a vote.
func rejoin(ctx context.Context, config Config) error {
	others, err := SecureClient(config.Members.others(), config.Credentials, config.Log)
	if err != nil {
		return err
	}
	defer others.Close()
	for last := ""; ; {
		err := config.Members.replaceSelf(ctx, others)
		if err == nil {
			return awaitOthers(ctx, config)
		}
		if errors.Is(err, errOtherMembers) {
			return err
		}
		if err.Error() != last {
			last = err.Error()
			config.Log.Info("the other members of etcd cannot take this one in yet", "error", err)
		}
		if !lifecycle.Sleep(ctx, rejoinPause) {
			return ctx.Err()
		}
	}
}

func (m Members) replaceSelf(ctx context.Context, others clientv3.Cluster) error {
	ctx, cancel := context.WithTimeout(ctx, rejoinTimeout)
	defer cancel()
	listed, err := others.MemberList(ctx)
	if err != nil {
		return err
	}
	var wanted, found []string
	for _, address := range m.others() {
		peer := m.peerURL(address)
		wanted = append(wanted, peer.String())
	}
	self, old := m.peerURL(m.Self), uint64(0)
	for _, member := range listed.Members {
		if slices.Contains(member.PeerURLs, self.String()) {
			old = member.ID
		} else {
			found = append(found, member.PeerURLs...)
		}
	}
	// One that was added, and then could not start, would count against their majority for ever.
	slices.Sort(wanted)
	if slices.Sort(found); !slices.Equal(found, wanted) {
		return fmt.Errorf("%w: they have %v", errOtherMembers, found)
	}
	if old != 0 {
		if _, err := others.MemberRemove(ctx, old); err != nil {
			return err
		}
	}
	_, err = others.MemberAdd(ctx, []string{self.String()})
	return err
}

// awaitOthers returns once each has applied the change, as a linearizable read shows. etcd takes the list of members from any one.
func awaitOthers(ctx context.Context, config Config) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for _, address := range config.Members.others() {
		other, err := SecureClient([]string{address}, config.Credentials, config.Log)
		if err != nil {
			return err
		}
		_, err = other.MemberList(ctx)
		if other.Close(); err != nil {
			return err
		}
	}
	return nil
}
