package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

// ring is a keyspace's ranges.
type ring []*hengev1.Range

func describeRing(ctx context.Context, henge *client.Client, keyspace string) (ring, error) {
	described, err := henge.Schema().DescribeKeyspace(ctx, &hengev1.DescribeKeyspaceRequest{Name: keyspace})
	return described.GetRanges(), err
}

func (r ring) rangeOf(token int64) *hengev1.Range {
	return r[slices.IndexFunc(r, func(span *hengev1.Range) bool { return span.GetFirstToken() <= token && token <= span.GetLastToken() })]
}

// leaderOf names the node that leads a range whenever it can.
func leaderOf(span *hengev1.Range) string { return span.GetNodes()[0] }

// awaitLeaders returns once every node leads as many ranges as it should and, if quiet is set, all
// its replicas are quiet.
func awaitLeaders(ctx context.Context, henge *client.Client, quiet bool) error {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	for {
		// The ledger's keyspace may appear at any moment.
		shares, err := leaderShares(ctx, henge)
		if err != nil {
			return err
		}
		status, err := henge.Status(ctx)
		for _, node := range status.GetNodes() {
			if node.GetLeaders() != shares[node.GetName()] || quiet && node.GetActiveReplicas() > 0 {
				err = fmt.Errorf("%s leads %d ranges of its %d, and has %d active replicas",
					node.GetName(), node.GetLeaders(), shares[node.GetName()], node.GetActiveReplicas())
			}
		}
		if err == nil {
			return nil
		}
		if pause(ctx, 50*time.Millisecond) != nil {
			return fmt.Errorf("the ranges did not settle: %w", err)
		}
	}
}

// leaderShares counts the ranges that each node should lead.
func leaderShares(ctx context.Context, henge *client.Client) (map[string]uint32, error) {
	listed, err := henge.Schema().ListKeyspaces(ctx, &hengev1.ListKeyspacesRequest{})
	if err != nil {
		return nil, err
	}
	shares := map[string]uint32{}
	for _, keyspace := range listed.GetKeyspaces() {
		ring, err := describeRing(ctx, henge, keyspace.GetName())
		if err != nil {
			return nil, err
		}
		for _, span := range ring {
			shares[leaderOf(span)]++
		}
	}
	return shares, nil
}
