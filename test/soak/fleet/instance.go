//go:build linux

package fleet

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	restartDelay = time.Second
	// stopTime is twice what a service gives the requests that it has begun.
	stopTime = 20 * time.Second
	// A gateway that logs holdsUsage is cut off from the ledger and from etcd, and has until the round's faults are over.
	holdsUsage, heldStopTime = "waits to hand its usage", 3 * time.Minute
	// crashed is the exit status of a Go program that panics.
	crashed = 2
)

// Instance is a service on a host. Its process is restarted whenever it ends, unless a fault keeps it down.
type Instance struct {
	Service    Service
	Name, Host string
	// Disk is a storage node's.
	Disk *Disk

	fleet *Fleet
	args  []string
	log   *os.File

	mu sync.Mutex
	// process is the latest, which may have ended.
	process        *process
	holds, excuses int
	onEnd          func(killed bool)
}

type process struct {
	*exec.Cmd
	// asked is set, under the instance's lock, before a signal that should end it.
	asked bool
	ended chan struct{}
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

func (p *process) endsWithin(patience time.Duration) bool {
	select {
	case <-p.ended:
		return true
	case <-time.After(patience):
		return false
	}
}

func (i *Instance) start() {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.holds > 0 || i.process != nil && i.process.running() {
		return
	}
	p := &process{Cmd: exec.Command("nsenter", i.args...), ended: make(chan struct{})}
	// All share the machine's cores, as the children of `henge up --processes` do.
	p.Env = []string{"GOMAXPROCS=2"}
	p.Stdout, p.Stderr, p.SysProcAttr = i.log, i.log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	fmt.Fprintln(i.log, "--- started at", time.Now().Format(time.RFC3339Nano))
	if err := p.Start(); err != nil {
		panic(err)
	}
	i.process = p
	go i.watch(p)
}

func (i *Instance) watch(p *process) {
	_ = p.Wait() // ProcessState has the outcome.
	fmt.Fprintln(i.log, "--- ended at", time.Now().Format(time.RFC3339Nano), "with", p.ProcessState)
	i.mu.Lock()
	status := p.ProcessState.ExitCode()
	expected, onEnd := p.asked && status <= 0 || i.excuses > 0 && status != crashed, i.onEnd
	i.mu.Unlock()
	if !expected {
		i.fleet.surprise(fmt.Errorf("%s ended at %s with %v", i.Name, time.Now().Format(time.TimeOnly), p.ProcessState))
	}
	if onEnd != nil {
		onEnd(status != 0)
	}
	close(p.ended)
	time.AfterFunc(restartDelay, i.start)
}

// OnEnd has a function called after each process ends, before the next starts.
func (i *Instance) OnEnd(onEnd func(killed bool)) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.onEnd = onEnd
}

// Kill returns once the process is gone, and keeps it so until release is called.
func (i *Instance) Kill() (release func()) { return i.end(syscall.SIGKILL) }

// Terminate is Kill by a request to stop, which must succeed.
func (i *Instance) Terminate() (release func()) { return i.end(syscall.SIGTERM) }

func (i *Instance) quit() {
	i.Pause()()
	i.end(syscall.SIGQUIT)
}

func (i *Instance) end(signal syscall.Signal) (release func()) {
	i.mu.Lock()
	p := i.process
	i.holds, p.asked = i.holds+1, true
	i.mu.Unlock()
	heldBefore := i.Logged(holdsUsage)
	_ = p.Process.Signal(signal) // It may have ended.
	if !p.endsWithin(stopTime) && (i.Logged(holdsUsage) == heldBefore || !p.endsWithin(heldStopTime)) {
		_ = p.Process.Signal(syscall.SIGQUIT) // Its exit status then makes it a surprise, and its log shows why.
		<-p.ended
	}
	return func() {
		i.mu.Lock()
		i.holds--
		i.mu.Unlock()
		i.start()
	}
}

// Pause freezes the process.
func (i *Instance) Pause() (resume func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	p := i.process.Process
	_ = p.Signal(syscall.SIGSTOP) // It may have ended.
	return func() { _ = p.Signal(syscall.SIGCONT) }
}

// Excuse lets the process refuse to run, though not crash, until done is called.
func (i *Instance) Excuse() (done func()) {
	add := func(excuses int) {
		i.mu.Lock()
		defer i.mu.Unlock()
		i.excuses += excuses
	}
	add(1)
	return func() { add(-1) }
}

// Logged counts a text in the log of all its processes.
func (i *Instance) Logged(text string) int {
	log, _ := os.ReadFile(i.log.Name())
	return bytes.Count(log, []byte(text))
}
