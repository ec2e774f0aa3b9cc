//go:build race

package chaos

// slowdown keeps the race detector's own slowness from deposing every leader.
const slowdown = 5
