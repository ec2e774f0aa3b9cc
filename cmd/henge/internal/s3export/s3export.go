// Package s3export finds the data files of a DynamoDB table's export to S3, once it has been
// downloaded, and checks them against its manifests.
package s3export

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	summaryName = "manifest-summary.json"
	filesName   = "manifest-files.json"
	// searchDepth reaches an export from above its S3 prefix: PREFIX/AWSDynamoDB/ID.
	searchDepth = 3
	// manifestBytes has room for the files of some 300,000 partitions.
	manifestBytes = 64 << 20
)

// The kinds of export that cannot be imported.
var (
	ErrIon         = errors.New("this is Amazon Ion, which henge does not read; export the table again in the format DYNAMODB_JSON")
	ErrIncremental = errors.New("this is an incremental export, which holds changes and deletions rather than a table's items; make a full export")
)

// DataFile is one part of an export.
type DataFile struct {
	// Name is for messages, and Path for opening it.
	Name, Path string
	Bytes      int64
	// Items is how many the manifest says that it has.
	Items int64
}

// DataFiles returns the files of the one export in or under a directory. They all exist.
func DataFiles(directory string) ([]DataFile, error) {
	root, err := find(directory)
	if err != nil {
		return nil, err
	}
	summaries, err := readManifest[struct {
		ItemCount                int64
		OutputFormat, ExportType string
	}](filepath.Join(root, summaryName))
	switch {
	case err != nil:
		return nil, err
	case len(summaries) != 1:
		return nil, fmt.Errorf("%s is damaged: it should hold one JSON object", filepath.Join(root, summaryName))
	case summaries[0].OutputFormat == "ION":
		return nil, ErrIon
	case summaries[0].ExportType == "INCREMENTAL_EXPORT":
		return nil, ErrIncremental
	}

	entries, err := readManifest[struct {
		ItemCount     int64
		DataFileS3Key string
	}](filepath.Join(root, filesName))
	if err != nil {
		return nil, err
	}
	files := make([]DataFile, len(entries))
	var items int64
	for i, entry := range entries {
		if files[i], err = locate(root, path.Base(entry.DataFileS3Key)); err != nil {
			return nil, err
		}
		files[i].Items = entry.ItemCount
		items += entry.ItemCount
	}
	if total := summaries[0].ItemCount; items != total {
		return nil, fmt.Errorf("%s counts %d items, but the files in %s have %d; download the export again", summaryName, total, filesName, items)
	}
	return files, nil
}

// find returns the directory that has the manifests.
func find(directory string) (string, error) {
	var found []string
	for depth := 0; depth <= searchDepth && len(found) == 0; depth++ {
		// The pattern is well formed, and nothing else makes Glob fail.
		found, _ = fs.Glob(os.DirFS(directory), strings.Repeat("*/", depth)+summaryName)
	}
	for i, summary := range found {
		found[i] = filepath.Join(directory, path.Dir(summary))
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("%s is a directory without the %s of a DynamoDB export; name the directory that has it, or import the files one at a time", directory, summaryName)
	case 1:
		return found[0], nil
	default:
		return "", fmt.Errorf("%s holds %d exports, such as %s and %s; name one", directory, len(found), found[0], found[1])
	}
}

// locate also finds a file that has been unpacked where it lay.
func locate(root, base string) (DataFile, error) {
	for _, name := range []string{base, strings.TrimSuffix(base, ".gz")} {
		file := DataFile{Name: "data/" + name, Path: filepath.Join(root, "data", name)}
		info, err := os.Stat(file.Path)
		if err == nil && info.Mode().IsRegular() {
			file.Bytes = info.Size()
			return file, nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return DataFile{}, err
		}
	}
	return DataFile{}, fmt.Errorf("%s lists data/%.80s, which is missing from %s; download the whole export", filesName, base, root)
}

func readManifest[Entry any](name string) ([]Entry, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("reading the export's manifest: %w", err)
	}
	defer file.Close()
	var entries []Entry
	for decoder := json.NewDecoder(io.LimitReader(file, manifestBytes)); decoder.More(); {
		var entry Entry
		if err := decoder.Decode(&entry); err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", name, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
