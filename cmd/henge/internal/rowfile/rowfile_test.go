package rowfile

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/hengedb/henge/test/seeded"
)

var commas = Dialect{Separator: ','}

func TestRecordsReadWhatTheStandardLibraryWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		row := rapid.Map(rapid.SliceOf(rapid.StringMatching(`[a," \r\n]{0,4}`)), func(cells []string) []string { return append(cells, "x") })
		written := rapid.SliceOf(row).Draw(t, "rows")
		var file strings.Builder
		require.NoError(t, csv.NewWriter(&file).WriteAll(written))

		read := [][]string{}
		for record, err := range Records(strings.NewReader(file.String()), commas) {
			require.NoError(t, errors.Join(err, record.Err))
			var cells []string
			for _, cell := range record.Cells {
				cells = append(cells, cell.Text)
			}
			read = append(read, cells)
		}
		require.True(t, slices.EqualFunc(written, read, slices.Equal), "%q", read)
	})
}

func TestGiantRecordIsDroppedAndTheNextIsRead(t *testing.T) {
	giant := strings.Repeat("x", MaxRecordBytes+1)

	var faults []error
	for record, err := range Records(strings.NewReader("\""+giant+"\n\"\n"+strings.Repeat(",", MaxCells)+"\nlast"), commas) {
		require.NoError(t, err)
		faults = append(faults, record.Err)
	}
	require.Equal(t, []error{ErrTooLarge, errTooWide, nil}, faults)

	faults = nil
	for document, err := range Documents(strings.NewReader(`[{"a":"` + giant + `"},{}]`)) {
		require.NoError(t, err)
		faults = append(faults, document.Err)
	}
	require.Equal(t, []error{ErrTooLarge, nil}, faults)
}

func TestRecordCutByAReadErrorIsNotYielded(t *testing.T) {
	broken := errors.New("disk failed")
	failing := func(text string) io.Reader { return io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken)) }
	for _, err := range Records(failing("1,12"), commas) {
		require.ErrorIs(t, err, broken)
	}
	for _, text := range []string{`{"a":1}`, `[{"a":"1`} {
		for _, err := range Documents(failing(text)) {
			require.ErrorIs(t, err, broken)
		}
	}
}
