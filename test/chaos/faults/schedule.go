package faults

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/cluster"
)

// errNoChance is from a fault whose moment never came. It is not counted.
var errNoChance = errors.New("the fault found nothing to strike")

// Event is a fault that has happened. Its times count from the start of the run.
type Event struct {
	Kind       string
	Notes      []string
	Begin, End time.Duration
}

// Schedule injects faults into a cluster.
type Schedule struct {
	Cluster *cluster.Cluster
	Client  *client.Client
	Seed    uint64
	Tick    time.Duration
	Start   time.Time
	// TrustedTime keeps the clocks of all storage nodes but one right.
	TrustedTime bool

	// operator makes one change of the master key's file at a time.
	operator sync.Mutex

	mu     sync.Mutex
	events []Event
}

// Run injects faults until ctx ends. It returns when every one is undone, every service runs, and
// no message is still held.
func (s *Schedule) Run(ctx context.Context) error {
	weather := newWeather(s.Cluster.Network, s.Tick, rand.New(rand.NewPCG(s.Seed, uint64(lanes))))
	defer weather.end()
	var running sync.WaitGroup
	var failures [lanes]error
	for lane := range lanes {
		running.Go(func() { failures[lane] = s.runLane(ctx, lane, weather) })
	}
	running.Wait()
	return errors.Join(failures[:]...)
}

func (s *Schedule) runLane(ctx context.Context, lane Lane, weather *weather) error {
	random := rand.New(rand.NewPCG(s.Seed, uint64(lane)))
	choices := slices.DeleteFunc(slices.Clone(All), func(f Fault) bool { return f.Lane != lane })
	for turn := 0; ; turn++ {
		// The rests grow, so that a slow machine too gets its operations done.
		rest := time.Duration(5+random.IntN(50+2*turn*turn)) * s.Tick
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(rest):
		}
		// Each fault draws from a source of its own, so that its luck does not change the next.
		fault := choices[random.IntN(len(choices))]
		scene := &Scene{Schedule: s, Random: rand.New(rand.NewPCG(random.Uint64(), 0)), weather: weather}
		begin := time.Since(s.Start)
		switch err := fault.Inject(scene); {
		case errors.Is(err, errNoChance):
		case err != nil:
			return fmt.Errorf("%s %v: %w", fault.Kind, scene.notes, err)
		default:
			s.mu.Lock()
			s.events = append(s.events, Event{fault.Kind, scene.notes, begin, time.Since(s.Start)})
			s.mu.Unlock()
		}
	}
}

// Events returns the faults that are over.
func (s *Schedule) Events() []Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.events)
}
