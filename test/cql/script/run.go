package script

import (
	"strings"

	"github.com/hengedb/henge/test/cql/wire"
)

// Outcome is what a server said to a case.
type Outcome struct {
	// Lines are compared and recorded.
	Lines []string
	// Explained is the same, with the messages of refusals.
	Explained []string
}

func (o *Outcome) add(answer wire.Answer, masked []string) {
	lines := answer.Lines(masked...)
	o.Lines = append(o.Lines, lines...)
	if answer.Kind == wire.Refused {
		lines = []string{answer.String()}
	}
	o.Explained = append(o.Explained, lines...)
}

// Run returns an error if the connection is of no further use.
func (c *Case) Run(conn *wire.Conn) (Outcome, error) {
	var outcome Outcome
	var answer wire.Answer
	var err error
	switch {
	case c.batch != "":
		answer, err = c.runBatch(conn)
	case c.prepare:
		answer, err = conn.Prepare(c.Statement)
	default:
		answer, err = conn.Run(wire.Statement{Text: c.Statement}, c.options)
	}
	if err != nil {
		return outcome, err
	}
	outcome.add(answer, c.masked)
	if answer.Kind != wire.Prepared {
		return outcome, nil
	}
	for _, binding := range c.bindings {
		statement := wire.Statement{Text: c.Statement}
		if !binding.byText {
			statement.ID = answer.ID
		}
		if statement.Values, err = wire.Bind(answer.Markers, binding.values); err != nil {
			// The markers are not those that were recorded, which is a difference like any other.
			outcome.Lines, outcome.Explained = append(outcome.Lines, err.Error()), append(outcome.Explained, err.Error())
			continue
		}
		result, err := conn.Run(statement, c.options)
		if err != nil {
			return outcome, err
		}
		outcome.add(result, c.masked)
	}
	return outcome, nil
}

// runBatch sends each line as a statement of a BATCH message. A line with an arrow is prepared, and bound to the
// values after it.
func (c *Case) runBatch(conn *wire.Conn) (wire.Answer, error) {
	var statements []wire.Statement
	for line := range strings.SplitSeq(c.Statement, "\n") {
		text, values, bound := strings.Cut(line, " <- ")
		statement := wire.Statement{Text: strings.TrimSpace(text)}
		if bound {
			prepared, err := conn.Prepare(statement.Text)
			if err != nil || prepared.Kind != wire.Prepared {
				return prepared, err
			}
			statement.ID = prepared.ID
			if statement.Values, err = wire.Bind(prepared.Markers, values); err != nil {
				return prepared, err
			}
		}
		statements = append(statements, statement)
	}
	return conn.Batch(c.batch, statements, c.options)
}
