package term

import (
	"errors"
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

func castTo(t value.Type) string { return "cast as " + t.String() }

func addCasts(l *library) {
	for _, from := range numerics {
		for _, to := range numerics {
			if !to.Counter && !cqltype.Same(from, to) {
				l.add(castTo(to), to, func(_ *Scope, args []value.Value) (value.Value, error) { return convert(to.Kind, args[0]) }, from)
			}
		}
	}
	printed := slices.Concat(numerics, []value.Type{cqltype.Inet, cqltype.Boolean, cqltype.TimeUUID, cqltype.Timestamp, cqltype.Date, cqltype.Time, cqltype.UUID})
	for _, to := range []value.Type{cqltype.Text, cqltype.ASCII} {
		for _, from := range printed {
			l.unary(castTo(to), to, from, func(v value.Value) value.Value { return cqltype.NewText(cqltype.Format(v)) })
		}
	}
	l.unary(castTo(cqltype.Text), cqltype.Text, cqltype.ASCII, func(v value.Value) value.Value { return v })
}

func addConversions(l *library) {
	blobs := func(name string, t value.Type) {
		l.unary(name+"_as_blob", cqltype.Blob, t, func(v value.Value) value.Value { return value.NewBlob(cqltype.Append(nil, t, v)) })
		l.add("blob_as_"+name, t, func(_ *Scope, args []value.Value) (value.Value, error) {
			v, err := cqltype.Decode(t, args[0].Bytes())
			if err != nil {
				return nil, refusal.Invalid("the blob is not a valid %s: %v", name, err)
			}
			return v, nil
		}, cqltype.Blob)
		l.alsoRunTogether(name+"_as_blob", "blob_as_"+name)
	}
	for _, t := range cqltype.Natives {
		if t.Kind != value.Blob {
			blobs(t.String(), t)
		}
	}
	blobs("varchar", cqltype.Text)
	l.generics["token"], l.generics["to_json"], l.generics["from_json"] = token, toJSON, fromJSON
	l.alsoRunTogether("to_json", "from_json")
}

func token(c *Compiler, args []*syntax.Term, _ *value.Type) (*function, error) {
	columns := c.Table.Partition
	if len(args) != len(columns) {
		return nil, refusal.Invalid("Invalid number of arguments in call to function system.token: %d required but %d provided", len(columns), len(args))
	}
	f := &function{returns: cqltype.Bigint, compute: func(_ *Scope, args []value.Value) (_ value.Value, err error) {
		for i, column := range columns {
			if args[i], err = layout.Store(column.Stored.Type, args[i]); err != nil {
				return nil, err
			}
		}
		// No partition has an empty key, which stands for the start of the ring.
		if len(args) == 1 && args[0].Empty() {
			return cqltype.Integer(value.Bigint, math.MinInt64), nil
		}
		return cqltype.Integer(value.Bigint, keys.Token(args)), nil
	}}
	for _, column := range columns {
		f.params = append(f.params, column.Type)
	}
	return f, nil
}

func toJSON(c *Compiler, args []*syntax.Term, _ *value.Type) (*function, error) {
	t, err := c.argumentType(args, 1, 1)
	return &function{params: []value.Type{t}, returns: cqltype.Text, takesNull: true, compute: func(_ *Scope, args []value.Value) (value.Value, error) {
		return value.TextOf(cqltype.AppendJSON(nil, t, args[0]))
	}}, err
}

func fromJSON(_ *Compiler, args []*syntax.Term, to *value.Type) (*function, error) {
	if to == nil || len(args) != 1 {
		return nil, refusal.Invalid("from_json() takes one argument, and cannot be used in the selection clause of a SELECT statement")
	}
	t := *to
	return &function{params: []value.Type{cqltype.Text}, returns: t, compute: func(_ *Scope, args []value.Value) (value.Value, error) {
		v, err := cqltype.FromJSON(t, args[0].Bytes())
		if err != nil {
			return nil, errors.New(err.Error()) // It is the function that has failed, and not the request that is invalid.
		}
		return v, nil
	}}, nil
}
