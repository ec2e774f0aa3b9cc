package partiql

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/fuzzing"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

// FuzzParse takes the parameters from the item's attributes, from a position on.
func FuzzParse(f *testing.F) {
	for i, seed := range []string{
		"", "SELECT * FROM things", `SELECT m.k, l[1], "a""b", m['m'] FROM "things"."index" WHERE p IN ['a', ?] AND s BETWEEN -1 AND 2e1 ORDER BY p DESC, s;`,
		"select * from things where p = 'a' and s > 0 and s <= 1 or (p = 'b' and not t) -- why", "SELECT * FROM things WHERE 'a' = p AND s IN ? AND z IS NOT NULL AND q IS MISSING",
		"SELECT * FROM things WHERE p = 'a' AND 2 > s AND size(l) + 1 != n AND contains(x, 'a') AND begins_with(p, '') AND attribute_type(y, 'NS')",
		"EXISTS(SELECT * FROM things WHERE p = 'a' AND s = 1 /* and */ AND s NOT IN (2, 3))", "INSERT INTO things VALUE ?",
		"INSERT INTO things VALUE {'p': 'it''s', 's': .5, 'v': [TRUE, null, {'k': <<1, 2>>}, ?]}",
		"UPDATE things SET n = n + 1, l = list_append(l, [?]) SET x = set_add(x, <<'b'>>) SET y = set_delete(y, <<1>>) REMOVE m.k WHERE p = 'a' AND s = 1 RETURNING MODIFIED NEW *",
		"DELETE FROM things WHERE p = 'a' AND s = 1 RETURNING ALL OLD *", "SELECT * FROM things WHERE (((a = <<>>", "UPDATE things SET a = (b = c)",
		"SELECT * FROM things WHERE (p = 'a' AND s IN [1, 2] OR p = 'b' AND s > 3) AND l IS LIST AND contains(x, 'a') <> FALSE", "FROM things WHERE p = 'a' AND s = 1 REMOVE l[0]",
	} {
		f.Add(seed, uint8(i))
	}
	subject := fuzzing.NewSubject(f)
	keys, err := keyschema.Of(subject.Table)
	require.NoError(f, err)

	f.Fuzz(func(t *testing.T, source string, position uint8) {
		if !utf8.ValidString(source) {
			t.Skip("a request's decoder refuses it")
		}
		parameters := make([]value.Value, strings.Count(source, "?"))
		for i := range parameters {
			parameters[i] = subject.Item[(int(position)+i)%len(subject.Item)].Value
		}
		s, err := Parse(source, parameters)
		if err != nil {
			require.Equal(t, refusal.Validation, refusal.From(err).Type)
			return
		}
		subject.Edit(t, s.Where, s.Update.Changes)
		require.LessOrEqual(t, len(s.Selected(subject.Item)), max(len(s.Paths), len(subject.Item)))

		plan, err := s.Plan(keys)
		if err != nil || plan.Queries == nil || (&expr.Check{Table: subject.Table}).Add(s.Where) != nil {
			return
		}
		if matches, _ := new(expr.Budget).Holds(s.Where, subject.Item); matches {
			require.True(t, slices.ContainsFunc(plan.Queries, func(key []expression.KeyCondition) bool { return covers(key, subject) }), "the plan misses an item that matches")
		}
	})
}

func covers(key []expression.KeyCondition, subject fuzzing.Subject) bool {
	return !slices.ContainsFunc(key, func(c expression.KeyCondition) bool {
		condition := expr.Apply(c.Op, expression.Path{Name: c.Name}.Operand())
		for _, v := range c.Values {
			condition.Args = append(condition.Args, expr.Literal(v))
		}
		holds, _ := new(expr.Budget).Holds(condition, subject.Item)
		return !holds
	})
}
