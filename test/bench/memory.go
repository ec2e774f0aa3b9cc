package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
)

const routerPort = 7410

// memory is in bytes. Pebble's caches and memtables fill up to fixed sizes that would hide a leak, and so does
// garbage. So heap is only what is live, in the router and the storage nodes, and leaves those out.
type memory struct{ heap, resident float64 }

// memory needs servers that were started with --pprof.
func (c *cluster) memory(ctx context.Context, s settings) (total memory, _ error) {
	ports := []int{routerPort}
	for n := range replication {
		ports = append(ports, storagePort+portStep*n)
	}
	for _, port := range ports {
		profile, err := get(ctx, "http://"+s.address(port+1)+"/debug/pprof/heap?gc=1&debug=1")
		if err != nil {
			return total, err
		}
		live, err := liveBytes(profile)
		if err != nil {
			return total, err
		}
		total.heap += live
	}
	used, err := usageOf(c.pids...)
	total.resident = used.residentBytes
	return total, err
}

// liveBytes reads a heap profile's text: a heading, and then a paragraph for each stack that starts with its samples.
func liveBytes(profile string) (live float64, _ error) {
	heading, stacks, _ := strings.Cut(profile, "\n")
	_, doubled, _ := strings.Cut(heading, "@ heap/")
	var interval float64
	if _, err := fmt.Sscan(doubled, &interval); err != nil || interval == 0 {
		return 0, errors.New("the heap profile has no heading")
	}
	for stack := range strings.SplitSeq(stacks, "\n\n") {
		var objects, bytes float64
		if _, err := fmt.Sscanf(stack, "%f: %f", &objects, &bytes); err != nil || objects == 0 || inPebblesCaches(stack) {
			continue
		}
		// A small object is less likely to have been sampled.
		live += bytes / (1 - math.Exp(-bytes/objects/(interval/2)))
	}
	return live, nil
}

func inPebblesCaches(stack string) bool {
	return strings.Contains(stack, "/pebble/v2/internal/manual.") || strings.Contains(stack, "/pebble/v2/internal/cache.")
}
