// Package program runs real processes for tests: henge, built from this checkout, and other programs.
// Each cluster has a loopback address of its own, which only Linux gives for free.
package program
