package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/linter"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
)

type instruction struct {
	Name        string
	Flags, Args []string
}

// readDockerfile fails on a warning too.
func readDockerfile(file io.Reader) (all []any, _ error) {
	parsed, err := parser.Parse(file)
	if err != nil {
		return nil, err
	}
	var faults []error
	for _, warning := range parsed.Warnings {
		faults = append(faults, errors.New(warning.Short))
	}
	_, _, err = instructions.Parse(parsed.AST, linter.New(&linter.Config{
		Warn: func(rule, _, _, message string, _ []parser.Range) {
			faults = append(faults, fmt.Errorf("%s: %s", rule, message))
		},
	}))
	for _, line := range parsed.AST.Children {
		next := instruction{Name: strings.ToUpper(line.Value), Flags: line.Flags}
		for arg := line.Next; arg != nil; arg = arg.Next {
			next.Args = append(next.Args, arg.Value)
		}
		all = append(all, next)
	}
	return all, errors.Join(append(faults, err)...)
}
