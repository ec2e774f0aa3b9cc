//go:build programs

package console_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

var strikesFile = flag.String("console.strikes", "", "the FAA's birdstrikes.csv, in place of a generated file of its shape")

const strikesHeader = "Airport Name,Aircraft Make Model,Effect Amount of damage,Flight Date,Aircraft Airline Operator,Origin State,Phase of flight," +
	"Wildlife Size,Wildlife Species,Time of day,Cost Other,Cost Repair,Cost Total $,Speed IAS in knots"

// The positions of some columns.
const airport, date, size, timeOfDay, repairCost, totalCost, speed = 0, 3, 7, 9, 11, 12, 13

// generateStrikes has spaces and a $ in its header, CRLF, empty cells, repeated keys and no last line end.
func generateStrikes(t *testing.T) string {
	lines := []string{strikesHeader}
	for i := range 1500 {
		day := time.Date(1990, 1, 1+i-7*min(i%13/12, i/7), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		knots := []string{"", "140", "250"}[i%3]
		lines = append(lines, fmt.Sprintf("%s,B-737-%d00,None,%s,SKY & SEA*,Texas,Take-off run,%s,Unknown bird - small,%s,0,%d,%[6]d,%s",
			[]string{"NORTH/SOUTH INTL", "O'LEARY FIELD", "ST. ANNE", "A", "B", "C", "D"}[i%7], i%9, day,
			[]string{"Small", "Medium", "Large", "Small"}[i%4], []string{"Day", "Night", "Dawn", "Dusk", "Day"}[i%5], i%11*1234, knots))
	}
	path := filepath.Join(t.TempDir(), "birdstrikes.csv")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\r\n")), 0o600))
	return path
}

func readCSV(t *testing.T, path string) [][]string {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.Equal(t, strikesHeader, strings.Join(records[0], ","))
	return records[1:]
}

func compareKeys(a, b []string) int {
	return slices.Compare([]string{a[airport], a[date]}, []string{b[airport], b[date]})
}

func those(rows [][]string, match func([]string) bool) [][]string {
	return slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return !match(row) })
}

func comma(n int) string { return humanize.Comma(int64(n)) }

func TestStrikesAreImportedQueriedChangedExportedAndCompared(t *testing.T) {
	path := *strikesFile
	if path == "" {
		path = generateStrikes(t)
	}
	all := readCSV(t, path)
	// Of the rows that share a key, the first stays.
	rows := slices.CompactFunc(slices.SortedStableFunc(slices.Values(all), compareKeys), func(a, b []string) bool { return compareKeys(a, b) == 0 })
	require.Less(t, len(rows), len(all))
	s := startSite(t)
	b := openBrowser(t, s.host)

	b.visit(s.url + "/#/data")
	b.click(".empty button", "New table from a file")
	b.attach(path)
	b.enter("key", "Airport Name")
	b.enter("sort", "Flight Date")
	b.click("dialog button", "Import")
	t.Log(b.see("dialog .notice", fmt.Sprintf("Created birdstrikes. Wrote %s rows. Rejected %s, all for a duplicate key.", comma(len(rows)), comma(len(all)-len(rows)))))
	b.see(".rejected li", "duplicate key: line")
	b.click("dialog button", "Show the table")
	b.scrollThrough(len(rows))

	busiest := rows[len(rows)/2][airport]
	found := those(rows, func(row []string) bool { return row[airport] == busiest && row[date] >= "1992" && row[size] == "Large" })
	require.NotEmpty(t, found)
	b.click(".choice label", "Query")
	b.enter("partition-0", busiest)
	b.press(kb.Tab + strings.Repeat(kb.ArrowDown, 5)) // The comparison: ≥.
	b.enter("from", "1992")
	b.enter("filter", "`Wildlife Size` = 'Large'")
	b.press(kb.Enter)
	b.await(script(`document.querySelector(".extent").textContent === %s`, fmt.Sprint(len(found), " rows")))
	var dates []string
	for _, row := range found {
		dates = append(dates, row[date])
	}
	require.Equal(t, dates, evaluate[[]string](b, `[...document.querySelectorAll("tbody td:nth-child(3)")].map((cell) => cell.textContent)`))
	t.Log(busiest, ": ", b.see(".grid footer", "read unit"))
	b.see(".grid footer a[href^='"+jaeger+"/trace/']", "Trace")

	b.click(".choice label", "Scan")
	costly := those(rows, func(row []string) bool { return row[repairCost] != "0" && row[size] != "Small" })
	b.click("button", "Change matching")
	b.enter("condition", "`Cost Repair` > 0 AND `Wildlife Size` != 'Small'")
	b.enter("changes", "SET `Cost Total $` = `Cost Total $` + 1 REMOVE `Speed IAS in knots`")
	b.previewAndApply(len(costly), "updated")
	for _, row := range costly {
		total, err := strconv.Atoi(row[totalCost])
		require.NoError(t, err)
		row[totalCost], row[speed] = strconv.Itoa(total+1), ""
	}
	kept := those(rows, func(row []string) bool { return row[timeOfDay] != "Dawn" })
	b.click("button", "Change matching")
	b.click("dialog .choice label", "Delete")
	b.enter("condition", "`Time of day` = 'Dawn'")
	b.previewAndApply(len(rows)-len(kept), "deleted")

	b.click("button", "Export")
	b.click("dialog button", "Export")
	t.Log(b.see("dialog .notice", "Exported "+comma(len(kept))+" rows."))
	download := filepath.Join(b.downloads, "birdstrikes.csv")
	program.Eventually(t, "the download is complete", func() bool {
		info, err := os.Stat(download)
		return err == nil && info.Size() > 0
	})
	require.Equal(t, kept, slices.SortedFunc(slices.Values(readCSV(t, download)), compareKeys))
}

func (b *browser) previewAndApply(rows int, verb string) {
	b.t.Helper()
	b.click("dialog button", "Preview")
	b.t.Log(b.see("dialog .notice", fmt.Sprintf("%s rows would be %s. It will cost about %[1]s write units", comma(rows), verb)))
	b.click("[name=apply]", comma(rows))
	b.t.Log(b.see("dialog .notice", fmt.Sprintf("%s rows %s.", comma(rows), verb)))
	b.click("dialog button", "Done")
}

// scrollThrough goes to the last row and back. Each row must come once, and only some be in the page at a time.
func (b *browser) scrollThrough(rows int) {
	b.t.Helper()
	b.see(".extent", "scroll for more")
	evaluate[bool](b, `(window.met = new Map(), window.most = 0, window.moved = 0, window.scrollGrid = (top) => {
		const shown = [...document.querySelectorAll(".grid tbody tr")];
		for (const row of shown) {
			if (met.has(row.id) && met.get(row.id) !== row.textContent) moved++;
			met.set(row.id, row.textContent);
		}
		most = Math.max(most, shown.length);
		document.querySelector(".scroller").scrollTop = top;
		return shown;
	}, true)`)
	b.await(script(`scrollGrid(1e9).at(-1).id === %s && !document.querySelector(".extent").textContent.includes("more")`, fmt.Sprint("row-", rows)))
	require.Equal(b.t, rows, evaluate[int](b, `new Set([...met.values()].map((text) => text.replace(/^[\d,]+/, ""))).size`))
	b.await(`scrollGrid(0)[0].id === "row-1"`)
	require.Zero(b.t, evaluate[int](b, "moved"))
	require.LessOrEqual(b.t, evaluate[int](b, "most"), 500)
}
