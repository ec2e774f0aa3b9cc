// Package processes tests the henge program from outside, as real processes that are killed, paused
// and restarted. Each cluster has a loopback address of its own, which only Linux gives for free.
package processes
