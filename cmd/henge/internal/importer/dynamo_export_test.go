package importer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/cmd/henge/internal/importer"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
)

const exportRoot = "backup/AWSDynamoDB/0123-abcd/"

// download lays out an export of three items. A change replaces a file, or removes it if it is "gone".
func download(t *testing.T, changes map[string]string) string {
	manifest := ""
	for name, count := range []int{2, 0, 0, 1} {
		manifest += fmt.Sprintf(`{"itemCount":%d,"dataFileS3Key":"%sdata/%d.json.gz"}`+"\n", count, exportRoot, name)
	}
	files := fstest.MapFS{}
	for _, layer := range []map[string]string{{
		"manifest-summary.json": `{"version":"2020-06-30","itemCount":3,"outputFormat":"DYNAMODB_JSON"}`,
		"manifest-files.json":   manifest,
		"data/0.json.gz":        gzipped(t, twoItems),
		"data/1.json.gz":        gzipped(t, ""),
		"data/2.json.gz":        "",
		"data/3.json":           `{"Item":{"id":{"N":"3"}}}`,
	}, changes} {
		for name, content := range layer {
			if files[exportRoot+name] = (&fstest.MapFile{Data: []byte(content)}); content == "gone" {
				delete(files, exportRoot+name)
			}
		}
	}
	directory := t.TempDir()
	require.NoError(t, os.CopyFS(directory, files))
	return directory
}

func TestExportIsFoundFromAnyDirectoryAboveIt(t *testing.T) {
	directory := download(t, nil)
	for _, below := range []string{"", "backup/AWSDynamoDB", exportRoot} {
		db := &memory{}
		_, err := importer.RunExport(t.Context(), db, filepath.Join(directory, below), importer.Options{Key: []string{"id"}})
		require.NoError(t, err)
		require.Equal(t, []string{`{"id":1,"v":["]}"]}`, `{"id":2}`, `{"id":3}`}, db.lines(t))
	}

	require.NoError(t, os.CopyFS(filepath.Join(directory, "backup/AWSDynamoDB/later"), os.DirFS(filepath.Join(directory, exportRoot))))
	_, err := importer.RunExport(t.Context(), &memory{}, directory, importer.Options{})
	require.ErrorContains(t, err, "holds 2 exports")
}

func TestIncompleteExportChangesNothing(t *testing.T) {
	for _, c := range []struct{ file, content, message string }{
		{"data/1.json.gz", "gone", "lists data/1.json.gz, which is missing"},
		{"data/0.json.gz", gzipped(t, twoItems)[:40], "data/0.json.gz: the gzip data is cut short"},
		{"data/3.json", "", "data/3.json: the manifest counts 1 items, but the file has 0"},
		{"manifest-files.json", "", "counts 3 items, but the files in manifest-files.json have 0"},
		{"manifest-files.json", `{"itemCount":`, "manifest-files.json is damaged"},
		{"manifest-files.json", "gone", "reading the export's manifest"},
		{"manifest-summary.json", "gone", "without the manifest-summary.json"},
		{"manifest-summary.json", "", "manifest-summary.json is damaged"},
		{"manifest-summary.json", `{"itemCount":3,"outputFormat":"ION"}`, "Amazon Ion"},
		{"manifest-summary.json", `{"itemCount":3,"exportType":"INCREMENTAL_EXPORT"}`, "incremental export"},
	} {
		for _, db := range []*memory{{}, declared(t, true, "id:number")} {
			before := db.table
			_, err := importer.RunExport(t.Context(), db, download(t, map[string]string{c.file: c.content}), importer.Options{Key: []string{"id"}})
			require.ErrorContains(t, err, c.message)
			require.Equal(t, before, db.table)
			require.Empty(t, db.rows)
		}
	}
}

func TestRejectionInAnExportNamesItsFile(t *testing.T) {
	var rejections []string
	_, err := importer.RunExport(t.Context(), &memory{}, download(t, map[string]string{"data/3.json": `{"Item":` + secondItem + "}"}), importer.Options{
		Key: []string{"id"},
		OnRejection: func(at rowfile.Position, cause error) {
			rejections = append(rejections, fmt.Sprintf("%s: %v", at, cause))
		},
	})
	require.NoError(t, err)
	require.Equal(t, []string{`data/3.json, line 1: duplicate key: data/0.json.gz, line 2 already has id="2"`}, rejections)
}
