// Package expression compiles DynamoDB's five expression languages, and the parameters that came before
// them, to the one expression tree.
package expression

import (
	"maps"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

const (
	maxPlaceholderBytes = 255
	// maxSubstitutedBytes bounds what a request's placeholders stand for, each as often as it is used.
	maxSubstitutedBytes = 2 << 20
)

// Parameter is one of a request's, and whether the request has it.
type Parameter struct {
	Name  string
	Given bool
}

// Scope compiles the expressions of one request, which share its placeholders. After an error its methods
// return what means nothing, and Finish returns the first.
type Scope struct {
	names  map[string]string
	values map[string]value.Value
	used   map[string]bool
	err    error

	substitutedBytes int
}

// NewScope checks that a request has expressions or legacy parameters but not both, and placeholders only for the former.
func NewScope(names map[string]string, values map[string]value.Value, expressions, legacy []Parameter) *Scope {
	s := &Scope{names: names, values: values}
	switch modern, old := named(expressions, true), named(legacy, true); {
	case modern != nil && old != nil:
		s.refuse("Can not use both expression and non-expression parameters in the same request: Non-expression parameters: {%s} Expression parameters: {%s}",
			strings.Join(old, ", "), strings.Join(modern, ", "))
	case modern == nil && names != nil:
		s.refuse("ExpressionAttributeNames can only be specified when using expressions")
	case modern == nil && values != nil:
		absent, verb := slices.DeleteFunc(named(expressions, false), func(name string) bool { return name == "ProjectionExpression" }), "is"
		if len(absent) > 1 {
			verb = "are"
		}
		s.refuse("ExpressionAttributeValues can only be specified when using expressions: %s %s null", strings.Join(absent, " and "), verb)
	}
	checkKeys(s, "ExpressionAttributeNames", names, nameHolder)
	checkKeys(s, "ExpressionAttributeValues", values, valueHolder)
	for key, name := range names {
		if name == "" {
			s.refuse("ExpressionAttributeNames contains invalid value: Empty attribute name for key %.255s", key)
		}
	}
	if names != nil || values != nil {
		s.used = map[string]bool{}
	}
	return s
}

func named(parameters []Parameter, given bool) (names []string) {
	for _, parameter := range parameters {
		if parameter.Given == given {
			names = append(names, parameter.Name)
		}
	}
	return names
}

func checkKeys[T any](s *Scope, parameter string, placeholders map[string]T, want tokenKind) {
	if placeholders != nil && len(placeholders) == 0 {
		s.refuse("%s must not be empty", parameter)
	}
	for key := range placeholders {
		if len(key) > maxPlaceholderBytes {
			s.refuse("%s contains invalid key: The expression attribute map contains a key that is too long; size of key: %d", parameter, len(key))
		} else if kind, length := firstToken(key); kind != want || length != len(key) {
			s.refuse(`%s contains invalid key: Syntax error; key: "%s"`, parameter, key)
		}
	}
}

func (s *Scope) refuse(format string, args ...any) {
	if s.err == nil {
		s.err = refusal.Invalid(format, args...)
	}
}

// Finish returns the first error, and refuses placeholders that no expression has used.
func (s *Scope) Finish() error {
	checkUsed(s, "ExpressionAttributeNames", s.names)
	checkUsed(s, "ExpressionAttributeValues", s.values)
	return s.err
}

func checkUsed[T any](s *Scope, parameter string, placeholders map[string]T) {
	if s.err != nil || len(s.used) == len(s.names)+len(s.values) {
		return
	}
	if unused := slices.DeleteFunc(slices.Sorted(maps.Keys(placeholders)), func(key string) bool { return s.used[key] }); len(unused) > 0 {
		s.refuse("Value provided in %s unused in expressions: keys: {%.4096s}", parameter, strings.Join(unused, ", "))
	}
}
