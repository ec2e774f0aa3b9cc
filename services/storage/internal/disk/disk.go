// Package disk keeps a storage node alive on a disk that fills. Usually the node sees that coming, and
// refuses users' writes while there is still room for its own. If something else takes that room too,
// writes to files wait for space: Pebble would take their failure as the end of the process.
package disk

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	retryPause = 50 * time.Millisecond
	// patience is how long a start or a stop waits for space.
	patience = time.Second
)

// ErrNoSpace ends work that could only wait.
var ErrNoSpace = errors.New("the disk has no space left")

// Disk is a file system on which a write that finds no space waits for some.
type Disk struct {
	vfs.FS
	dir string
	log *slog.Logger

	// low is set while less than the reserve is free, and waiting counts the writes that found nothing.
	low     atomic.Bool
	waiting atomic.Int32
	// abandoned makes those wait for ever, and any later ones too.
	abandoned atomic.Bool
	// tight is set while there is too little space to preallocate any.
	tight atomic.Bool
	// gaveWay is set from when a compaction has found no space until the next has waited.
	gaveWay atomic.Bool
	// changing is held to make or delete the ballast.
	changing sync.Mutex
}

// New returns the disk that holds a node's directory.
func New(fs vfs.FS, dir string, log *slog.Logger) *Disk { return &Disk{FS: fs, dir: dir, log: log} }

// Full reports whether there is too little space for users' writes.
func (d *Disk) Full() bool { return d.low.Load() || d.waiting.Load() > 0 }

// NoSpace reports whether a write failed for lack of space.
func NoSpace(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// try runs a write, and once more if deleting the ballast may have made room for it.
func (d *Disk) try(write func() error) error {
	if d.abandoned.Load() {
		select {}
	}
	err := write()
	if NoSpace(err) {
		if d.low.Store(true); d.dropBallast() {
			d.log.Error("the disk has no space left, so this node refuses writes, and has deleted its ballast; free some space", "dir", d.dir)
			return write()
		}
	}
	return err
}

// insist repeats a write until it ends in anything but a lack of space.
func (d *Disk) insist(write func() error) error {
	err := d.try(write)
	if !NoSpace(err) {
		return err
	}
	if d.waiting.Add(1) == 1 {
		d.log.Error("the disk has no space left at all, so writes to it wait; free some", "dir", d.dir)
	}
	defer d.waiting.Add(-1)
	for NoSpace(err) {
		time.Sleep(retryPause)
		err = d.try(write)
	}
	return err
}

// Bound runs a node's start or stop, unless that is left waiting for space. Then it ends work's context,
// and gives the disk up as a crash would: what is writing to it never returns.
func (d *Disk) Bound(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	ticker := time.NewTicker(retryPause)
	defer ticker.Stop()
	for waited := time.Duration(0); waited < 2*patience; waited += retryPause {
		select {
		case err := <-done:
			if err != nil && waited > patience {
				err = d.explain()
			}
			return err
		case <-ticker.C:
		}
		if waited >= patience {
			cancel()
		} else if d.waiting.Load() == 0 {
			waited = 0
		}
	}
	d.abandoned.Store(true)
	return d.explain()
}

func (d *Disk) explain() error {
	return fmt.Errorf("%s: %w; nothing that was acknowledged is lost, and the node starts once about %d MiB is free", d.dir, ErrNoSpace, minReserve>>20)
}
