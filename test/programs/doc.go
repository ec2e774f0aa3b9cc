// Package programs holds the tests that need other programs than Go: see `make test-programs`.
package programs
