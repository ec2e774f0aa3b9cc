package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

// secondGatewayPort is free in a cluster of one datacenter.
const secondGatewayPort = 7450

// launchService starts one as `henge up --processes` starts its own.
func (c *cluster) launchService(s settings, kind, name string, port int, flags ...string) error {
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", c.services[kind+"-1"]))
	if err != nil {
		return err
	}
	return c.launch(name, "/usr/bin/env", slices.Concat(
		strings.FieldsFunc(string(environment), func(r rune) bool { return r == 0 }),
		[]string{"/usr/bin/chrt", "--batch", "0", s.henge, kind, "--name", name, "--host", s.host.String(), "--port", strconv.Itoa(port)},
		flags)...)
}

// addGateway returns a client of the new gateway alone, which does not retry.
func (c *cluster) addGateway(ctx context.Context, s settings, flags ...string) (*client.Client, error) {
	port := secondGatewayPort + portStep*len(c.gateways)
	if err := requireFree(s.address(port), s.address(port+1)); err != nil {
		return nil, err
	}
	if err := c.launchService(s, "gateway", fmt.Sprint("gateway-", len(c.gateways)+2), port, flags...); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	if err := c.await(ctx, func() error { return getOK(ctx, "http://"+s.address(port+1)+"/readyz") }); err != nil {
		return nil, err
	}
	henge, err := client.Dial([]string{s.address(port)}, client.WithRetryBudget(0))
	if err == nil {
		c.gateways = append(c.gateways, henge)
	}
	return henge, err
}

func (c *cluster) setCapacity(ctx context.Context, table *scratch.Table, capacity *hengev1.Capacity) error {
	_, err := c.henge.Capacity().SetCapacity(ctx, &hengev1.SetCapacityRequest{Keyspace: keyspace, Table: table.Name(), Capacity: capacity})
	return err
}

func (c *cluster) provision(ctx context.Context, table *scratch.Table, writes int64) error {
	return c.setCapacity(ctx, table, &hengev1.Capacity{Mode: &hengev1.Capacity_Provisioned{Provisioned: writeRate(writes)}})
}

// writeRate allows more reads than a run's final checks make.
func writeRate(units int64) *hengev1.Rates { return &hengev1.Rates{ReadUnits: 1000, WriteUnits: units} }

// newScarceTable returns a table whose burst is soon spent. Raising its rate does not bring that back.
func (c *cluster) newScarceTable(ctx context.Context) (*scratch.Table, error) {
	table, err := newTable(ctx, c.henge, ordered)
	if err != nil {
		return nil, err
	}
	return table, c.provision(ctx, table, 1)
}
