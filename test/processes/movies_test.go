//go:build linux

package processes

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/program"
)

const movieCount = 3000

type movie = map[string]any

func movieKey(n int) (year int, title string) { return 1990 + n%25, fmt.Sprint("Film ", n) }

// writeMovies makes a JSON array of nested rows. Some lack a director, and every hundredth has one of the wrong type.
func writeMovies(t *testing.T) (path string) {
	movies := make([]movie, movieCount)
	for n := range movies {
		year, title := movieKey(n)
		info := movie{"rating": float64(n%100) / 10, "genres": []string{"Drama", "Sport"}[:n%3], "plot": strings.Repeat("And then. ", 300)}
		if movies[n] = (movie{"year": year, "title": title, "info": info}); n%100 == 0 {
			movies[n]["director"] = n
		} else if n%7 > 0 {
			movies[n]["director"] = fmt.Sprint("Director ", n%40)
		}
	}
	text, err := json.Marshal(movies)
	require.NoError(t, err)
	path = filepath.Join(t.TempDir(), "movies.json")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

// changeMovie puts, updates or deletes one, but none of those whose director has the wrong type.
func changeMovie(ctx context.Context, db *client.Client, random *rand.Rand) (err error) {
	year, title := movieKey(random.IntN(movieCount/100+2)*100 + 1 + random.IntN(99))
	row := client.Columns{"year": client.Bigint(int64(year)), "title": client.Text(title)}
	director := client.Text(fmt.Sprint("Director ", random.IntN(40)))
	info := client.Document(client.Columns{"rating": client.Number(fmt.Sprint(random.IntN(10), ".5"))})
	changes := []*hengev1.Change{client.Assign("director", director), client.Remove("director"), client.Assign("info", info)}
	switch kind := random.IntN(len(changes) + 2); kind {
	case 0:
		row["director"], row["info"] = director, info
		_, err = db.Put(ctx, &hengev1.PutRequest{Table: "movies", Row: row})
	case 1:
		_, err = db.Delete(ctx, &hengev1.DeleteRequest{Table: "movies", Key: row})
	default:
		_, err = db.Update(ctx, &hengev1.UpdateRequest{Table: "movies", Key: row, Changes: changes[kind-2 : kind-1]})
	}
	return err
}

// export returns the rows that keep is true of, each as JSON with its names in order.
func (c *cluster) export(keep func(movie) bool, args ...string) map[string]int {
	rows := map[string]int{}
	for line := range strings.Lines(c.henge(0, append([]string{"export"}, args...)...)) {
		var row movie
		require.NoError(c.t, json.Unmarshal([]byte(line), &row))
		if text, err := json.Marshal(row); keep(row) {
			require.NoError(c.t, err)
			rows[string(text)]++
		}
	}
	return rows
}

func TestAnIndexAndAViewAddedUnderWritesEqualAnExport(t *testing.T) {
	t.Parallel()
	// The throttle makes each build last a while, since the table is larger than its first burst.
	c := newCluster(t).up("--processes", "--backfill-mb", "8")
	c.henge(0, "import", "movies", writeMovies(t), "--key", "year", "--sort", "title")

	db := c.client()
	var written atomic.Int64
	var stop atomic.Bool
	var writers errgroup.Group
	for seed := range uint64(4) {
		writers.Go(func() (err error) {
			for random := rand.New(rand.NewPCG(seed, 0)); err == nil && !stop.Load(); written.Add(1) {
				err = changeMovie(c.ctx, db, random)
			}
			return err
		})
	}
	goOn := func() {
		before := written.Load()
		program.Eventually(t, "more is written", func() bool { return written.Load() > before+100 })
	}
	goOn()
	built := c.henge(0, "index", "create", "movies", "by_director", "--key", "director:text", "--sort", "year")
	require.Contains(t, built, fmt.Sprintf("rows read, %d left out", movieCount/100))
	best := client.AtLeast("info", client.Bigint(8))
	best.GetComparison().GetLeft().GetPath().Steps = []*hengev1.Step{{Kind: &hengev1.Step_Field{Field: "rating"}}}
	_, err := db.BuildIndex(c.ctx, &hengev1.CreateIndexRequest{Table: "movies", Index: client.View("best", best, client.By("title"), client.Descending(client.By("year")))})
	require.NoError(t, err)
	goOn()
	stop.Store(true)
	require.NoError(t, writers.Wait())

	every := func(movie) bool { return true }
	directed := c.export(func(m movie) bool {
		_, isText := m["director"].(string)
		return isText
	}, "movies")
	rated := c.export(func(m movie) bool {
		info, _ := m["info"].(movie)
		rating, _ := info["rating"].(float64)
		return rating >= 8
	}, "movies")
	require.NotEmpty(t, directed)
	require.NotEmpty(t, rated)
	require.Equal(t, directed, c.export(every, "movies", "--index", "by_director"))
	require.Equal(t, rated, c.export(every, "best"))
	require.Regexp(t, `best +view +title +year descending +all +ready +info.rating >= 8`, c.henge(0, "table", "describe", "movies"))
	require.Regexp(t, `index entries: [\d,]+ checked, 0 mended`, c.henge(0, "repair", "run", "movies"))
}
