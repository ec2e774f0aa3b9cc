package commands

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/cmd/henge/internal/terminal"
)

// report prints an answer of the API: as JSON if that was asked for, and otherwise as grids.
func (c *call) report(answer proto.Message, grids ...[][]string) error {
	if !c.JSON {
		return c.printGrids(grids...)
	}
	text, err := marshal(answer)
	if err != nil {
		return err
	}
	return c.printJSON(text)
}

func marshal(answer proto.Message) (json.RawMessage, error) {
	return protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(answer)
}

func (c *call) printGrids(grids ...[][]string) error {
	for i, grid := range grids {
		if i > 0 {
			grid = append([][]string{nil}, grid...)
		}
		if err := terminal.WriteGrid(c.out, grid); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) printJSON(answer any) error {
	encoder := json.NewEncoder(terminal.Escaping(c.out))
	encoder.SetEscapeHTML(false)
	return encoder.Encode(answer)
}

// fileOut takes the contents of a file, which are escaped only on a terminal.
func (c *call) fileOut() io.Writer {
	if terminal.Is(c.out) {
		return terminal.Escaping(c.out)
	}
	return c.out
}

func (c *call) note(format string, args ...any) {
	fmt.Fprintln(c.errOut, "note:", terminal.Escape(fmt.Sprintf(format, args...)))
}

// sentence is a grid of one line.
func sentence(format string, args ...any) [][]string {
	return [][]string{{fmt.Sprintf(format, args...)}}
}

func countRows(count int64) string {
	if count == 1 {
		return "1 row"
	}
	return humanize.Comma(count) + " rows"
}
