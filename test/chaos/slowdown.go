//go:build !race

package chaos

// slowdown stretches the tick, and so every time in a run.
const slowdown = 1
