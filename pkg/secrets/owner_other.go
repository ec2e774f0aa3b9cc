//go:build !unix

package secrets

func inherit(_, _ string) {}
