package ring_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/services/storage"
)

// witness keeps all that services log and trace, and all that storage nodes ever write to a file.
type witness struct {
	log   logged
	spans *tracetest.SpanRecorder

	mu    sync.Mutex
	files map[string][]byte
}

func newWitness() *witness {
	return &witness{spans: tracetest.NewSpanRecorder(), files: map[string][]byte{}}
}

func (w *witness) observe(env *environment.Env) {
	env.Log = slog.New(slog.NewTextHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	env.Tracer = trace.NewTracerProvider(trace.WithSpanProcessor(w.spans), trace.WithSampler(trace.AlwaysSample())).Tracer("henge")
}

func (w *witness) tap(config *storage.Config) { config.FS = tappedFS{config.FS, w, config.Name} }

// written returns the contents by node and path.
func (w *witness) written() map[string][]byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.files)
}

// unencrypted returns everything that no key protects, by where it is.
func (w *witness) unencrypted(r *ring) map[string][]byte {
	places := map[string][]byte{}
	for path, content := range r.EtcdFiles() {
		places["etcd "+path] = bytes.TrimRight(content, "\x00")
	}
	var err error
	places["spans"], err = json.Marshal(tracetest.SpanStubsFromReadOnlySpans(w.spans.Ended()))
	require.NoError(r.t, err)
	places["metrics"], err = json.Marshal(r.Metrics(""))
	require.NoError(r.t, err)
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	places["log"] = []byte(w.log.text.String())
	return places
}

// holding names the places that have a marker, in any of the ways in which bytes get printed.
func holding(places map[string][]byte, marker string) string {
	forms := []string{marker, hex.EncodeToString([]byte(marker)), strings.Trim(fmt.Sprintf("%d", []byte(marker)), "[]")}
	for shift := range 3 {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(marker[shift:][:18])))
	}
	var names []string
	for name, content := range places {
		if slices.ContainsFunc(forms, func(form string) bool { return bytes.Contains(content, []byte(form)) }) {
			names = append(names, name)
		}
	}
	return strings.Join(names, "\n")
}

type tappedFS struct {
	vfs.FS
	witness *witness
	node    string
}

func (fs tappedFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.Create(name, category)
	return tappedFile{file, fs.witness, fs.node + name}, err
}

func (fs tappedFS) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.ReuseForWrite(oldName, name, category)
	return tappedFile{file, fs.witness, fs.node + name}, err
}

type tappedFile struct {
	vfs.File
	witness *witness
	name    string
}

func (f tappedFile) Write(data []byte) (int, error) {
	f.witness.mu.Lock()
	f.witness.files[f.name] = append(f.witness.files[f.name], data...)
	f.witness.mu.Unlock()
	return f.File.Write(data)
}
