package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/workload"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

const (
	grpcPort    = 7400
	httpPort    = 7401
	replication = 3
)

func startHenge(flags ...string) func(context.Context, settings, *cluster) error {
	return func(ctx context.Context, s settings, c *cluster) error {
		if err := requireFree(s.address(grpcPort), s.address(httpPort)); err != nil {
			return err
		}
		data := filepath.Join(c.dir, "data")
		began := time.Now()
		if err := c.launch("henge", s.henge, append([]string{"up", "--dir", data, "--host", s.host.String()}, flags...)...); err != nil {
			return err
		}
		if err := c.await(ctx, func() error { return getOK(ctx, "http://"+s.address(httpPort)+"/readyz") }); err != nil {
			return err
		}
		c.readyAfter = time.Since(began)
		if err := c.addServices(filepath.Join(data, "run")); err != nil {
			return err
		}

		// A retry would hide an error as latency.
		henge, err := client.Dial([]string{s.address(grpcPort)}, client.WithRetryBudget(0))
		if err != nil {
			return err
		}
		c.client = henge
		keyspace := &hengev1.CreateKeyspaceRequest{Name: "bench", ReplicationFactor: replication}
		if _, err := henge.Schema().CreateKeyspace(ctx, keyspace); err != nil {
			return err
		}
		c.target, err = scratch.Create(ctx, henge, keyspace.GetName(), hengev1.Consistency_CONSISTENCY_QUORUM, workload.WriteOnly)
		return err
	}
}

// addServices counts the processes of `henge up --processes` as the cluster's.
func (c *cluster) addServices(runDir string) error {
	files, err := os.ReadDir(runDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".pid" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(runDir, file.Name()))
		if err != nil {
			return err
		}
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			return err
		}
		if !slices.Contains(c.pids, pid) {
			c.pids = append(c.pids, pid)
		}
	}
	return err
}

// direct uses no proxy, and leaves no connection for a stopping server to wait on.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func getOK(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := direct.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", url, response.Status)
	}
	return nil
}
