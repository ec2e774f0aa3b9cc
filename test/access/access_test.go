// Package access_test tries users and grants through the gRPC door. Requests are written as JSON.
package access_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/cluster"
)

// site is a cluster with a superuser.
type site struct {
	*cluster.Cluster
	t    *testing.T
	conn *grpc.ClientConn
	root cluster.User
}

func start(t *testing.T, options cluster.Options) *site {
	t.Parallel()
	s := &site{Cluster: cluster.Start(t, options), t: t}
	s.conn, s.root = s.Conn(0), s.AddUser(cluster.User{}, "root")
	return s
}

// through returns the site as one of its gateways serves it.
func (s *site) through(gateway int) *site { return &site{s.Cluster, s.t, s.Conn(gateway), s.root} }

// methodNamed takes a full name, or one of Henge's without its service.
func methodNamed(name string) (method protoreflect.MethodDescriptor) {
	if found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name)); err == nil {
		return found.(protoreflect.MethodDescriptor)
	}
	protoregistry.GlobalFiles.RangeFilesByPackage("henge.v1", func(file protoreflect.FileDescriptor) bool {
		for i := 0; i < file.Services().Len() && method == nil; i++ {
			method = file.Services().Get(i).Methods().ByName(protoreflect.Name(name))
		}
		return method == nil
	})
	return method
}

// stream is a call of any method.
type stream struct {
	grpc.ClientStream
	t      *testing.T
	method protoreflect.MethodDescriptor
	end    context.CancelFunc
}

func (s *site) open(user cluster.User, name string) *stream {
	method := methodNamed(name)
	ctx, cancel := context.WithTimeout(user.In(s.t.Context()), cluster.Patience)
	opened, err := s.conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/"+string(method.Parent().FullName())+"/"+string(method.Name()))
	require.NoError(s.t, err)
	return &stream{opened, s.t, method, cancel}
}

// send takes JSON with single quotes.
func (s *stream) send(request string) {
	message := dynamicpb.NewMessage(s.method.Input())
	require.NoError(s.t, protojson.Unmarshal([]byte(strings.ReplaceAll(request, "'", `"`)), message), request)
	_ = s.SendMsg(message) // A refusal comes with the next receive.
}

// receive returns JSON with single quotes. A refusal of an item of a batch or pipeline is its error.
func (s *stream) receive() (string, error) {
	message := dynamicpb.NewMessage(s.method.Output())
	if err := s.RecvMsg(message); err != nil {
		return "", err
	}
	spaced, err := protojson.Marshal(message)
	require.NoError(s.t, err)
	var text bytes.Buffer
	require.NoError(s.t, json.Compact(&text, spaced))
	for reason, code := range map[string]codes.Code{"REASON_PERMISSION_DENIED": codes.PermissionDenied, "REASON_UNAUTHENTICATED": codes.Unauthenticated} {
		if strings.Contains(text.String(), reason) {
			return "", status.Error(code, text.String())
		}
	}
	return strings.ReplaceAll(text.String(), `"`, "'"), nil
}

// call returns all the responses, or the first of a stream that has no end.
func (s *site) call(user cluster.User, name string, requests ...string) (all string, _ error) {
	opened := s.open(user, name)
	defer opened.end()
	for _, request := range requests {
		opened.send(request)
	}
	require.NoError(s.t, opened.CloseSend())
	for {
		response, err := opened.receive()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if all += response; err != nil || opened.method.Name() == "Tail" || opened.method.Name() == "Watch" {
			return all, err
		}
	}
}

// do makes a call as the superuser.
func (s *site) do(name, request string) string {
	s.t.Helper()
	return s.as(s.root, name, request)
}

// as makes a call that must succeed.
func (s *site) as(user cluster.User, name, request string) string {
	s.t.Helper()
	response, err := s.call(user, name, request)
	require.NoError(s.t, err, "%s %s", name, request)
	return response
}

// refused checks a call's code, and a part of its message.
func (s *site) refused(code codes.Code, message string, user cluster.User, name string, requests ...string) {
	s.t.Helper()
	_, err := s.call(user, name, requests...)
	require.Equal(s.t, code, status.Code(err), "%s %s as %s: %v", name, requests, user.Name, err)
	require.ErrorContains(s.t, err, message)
}

// grant reads "SELECT", "SELECT main" or "SELECT main t", and then any columns.
func grant(text string) *hengev1.Grant {
	words := append(strings.Fields(text), "", "")
	g := &hengev1.Grant{Permission: hengev1.Permission(hengev1.Permission_value["PERMISSION_"+words[0]]), Keyspace: words[1], Table: words[2]}
	if len(words) > 5 {
		g.Columns = words[3 : len(words)-2]
	}
	return g
}

func ownRows(g *hengev1.Grant) *hengev1.Grant {
	g.OwnRows = true
	return g
}

// createTable makes an open one with the partition key p, of text.
func (s *site) createTable(name, more string) {
	s.do("CreateTable", "{'table':{'name':'"+name+"','open':true,'columns':[{'name':'p','type':'text'}],'partitionKey':['p']"+more+"}}")
}

func (s *site) eventually(condition func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(cluster.Patience); !condition(); time.Sleep(10 * time.Millisecond) {
		require.True(s.t, time.Now().Before(deadline), "it never happened")
	}
}
