package expression

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/fuzzing"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

// FuzzExpressions gives one text to the parser of each language. Each attribute of the item has both kinds of placeholder.
func FuzzExpressions(f *testing.F) {
	for _, seed := range []string{
		"", "(", "p = :p AND s BETWEEN :s AND :n", ":s < #s AND begins_with(p, :p)", "NOT (l[1][0] <> m.m.k OR size(#x) IN (:n, s)) AND z >= t",
		"attribute_exists(m.k) or attribute_not_exists(l[4294967295]) or attribute_type(y, :type) or contains(l, :s)", "size(size(b)) = ((n))", "contains(a = b, f(c))",
		"SET n = n + :n, l[5] = list_append(if_not_exists(l[1], :l), l), #m.m.#m = m REMOVE b, l[0] ADD y :y, q :s DELETE x :x", "set a = (:s - s) - n, p = :z",
		"REMOVE m.k.k, l[1].k", "l[1], l[0].k, m.#m, #b", "m, m.k", "#gone.\xff[", "a[99999999999]",
	} {
		f.Add(seed)
	}
	subject := fuzzing.NewSubject(f)
	names, values := map[string]string{}, map[string]value.Value{":type": Field("NS")}
	for _, field := range subject.Item {
		names["#"+field.Name], values[":"+field.Name] = field.Name, field.Value
	}

	f.Fuzz(func(t *testing.T, source string) {
		// It leaves out Finish, which would refuse the unused placeholders.
		accepts := func(parse func(*Scope)) bool {
			s := NewScope(names, values, []Parameter{{Name: "Expression", Given: true}}, nil)
			if parse(s); s.err != nil {
				require.Equal(t, refusal.Validation, refusal.From(s.err).Type)
			}
			return s.err == nil
		}
		var condition Tree
		if accepts(func(s *Scope) { condition = s.Condition("ConditionExpression", &source) }) {
			require.NotNil(t, condition)
			subject.Edit(t, condition, nil)
		}
		var keys []KeyCondition
		if accepts(func(s *Scope) { keys = s.KeyConditions(&source, nil) }) {
			require.Len(t, keys, len(Conjuncts(condition)))
			for _, key := range keys {
				require.NotEmpty(t, key.Name)
				require.NotEmpty(t, key.Values)
			}
		}
		var update Update
		if accepts(func(s *Scope) { update = s.Update(&source) }) {
			subject.Edit(t, nil, update.Changes)
			require.LessOrEqual(t, update.Touched().Apply(subject.Item).Size(), subject.Item.Size())
		}
		var projection Projection
		if accepts(func(s *Scope) { projection = s.Projection(&source, nil) }) {
			for _, field := range projection.Apply(subject.Item) {
				require.Contains(t, projection.Attributes(), field.Name)
				require.LessOrEqual(t, field.Value.Size(), subject.Item.Get(field.Name).Size())
			}
		}
	})
}
