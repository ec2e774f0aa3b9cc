package importer_test

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/hengedb/henge/cmd/henge/internal/exporter"
	"github.com/hengedb/henge/cmd/henge/internal/importer"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
)

// memory is a database of one table, in which the put that arrives last wins.
type memory struct {
	hengev1.SchemaServiceClient
	table *tabledef.Table
	// beforePut may delay or fail a put.
	beforePut func(tabledef.Row) error

	mutex sync.Mutex
	rows  map[string]tabledef.Row
}

func (m *memory) Schema() hengev1.SchemaServiceClient { return m }

func (m *memory) DescribeTable(context.Context, *hengev1.DescribeTableRequest, ...grpc.CallOption) (*hengev1.DescribeTableResponse, error) {
	if m.table == nil {
		return nil, fault.New(fault.TableNotFound, "no such table")
	}
	return &hengev1.DescribeTableResponse{Table: m.table.Table}, nil
}

func (m *memory) CreateTable(_ context.Context, request *hengev1.CreateTableRequest, _ ...grpc.CallOption) (_ *hengev1.CreateTableResponse, err error) {
	m.table, err = tabledef.New(request.GetTable())
	return &hengev1.CreateTableResponse{Table: request.GetTable()}, err
}

func (m *memory) Put(_ context.Context, request *hengev1.PutRequest) (*hengev1.Row, error) {
	row, err := tabledef.RowFromProto(&hengev1.Row{Columns: request.GetRow()})
	if err == nil && m.beforePut != nil {
		err = m.beforePut(row)
	}
	if err != nil {
		return nil, err
	}
	var key []byte
	for _, name := range m.table.Key {
		key = value.AppendSortKey(key, row[name])
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.rows == nil {
		m.rows = map[string]tabledef.Row{}
	}
	m.rows[string(key)] = row
	return nil, nil
}

func (m *memory) Update(context.Context, *hengev1.UpdateRequest) (*hengev1.Row, error) {
	return nil, fault.New(fault.Internal, "only rows too large for one write are updated")
}

func (m *memory) Scan(context.Context, *hengev1.ScanRequest) iter.Seq2[*hengev1.Row, error] {
	return func(yield func(*hengev1.Row, error) bool) {
		for _, key := range slices.Sorted(maps.Keys(m.rows)) {
			if !yield(&hengev1.Row{Columns: m.rows[key].Proto()}, nil) {
				return
			}
		}
	}
}

// declared returns a database whose table has the columns, each "name:type", and the key id.
func declared(t require.TestingT, open bool, columns ...string) *memory {
	definition := &hengev1.Table{Name: "t", PartitionKey: []string{"id"}, Open: open}
	for _, column := range columns {
		name, typeName, _ := strings.Cut(column, ":")
		definition.Columns = append(definition.Columns, &hengev1.Column{Name: name, Type: typeName})
	}
	table, err := tabledef.New(definition)
	require.NoError(t, err)
	return &memory{table: table}
}

// outcome is all that an import said.
type outcome struct {
	importer.Result
	notes, rejections []string
	err               error
}

// load imports a file with the key id, unless the options name another.
func (m *memory) load(file string, options importer.Options) (o outcome) {
	options.Table = "t"
	if options.Key == nil {
		options.Key = []string{"id"}
	}
	options.OnNote = func(note string) { o.notes = append(o.notes, note) }
	options.OnRejection = func(at rowfile.Position, cause error) {
		o.rejections = append(o.rejections, fmt.Sprintf("%s: %v", at, cause))
	}
	o.Result, o.err = importer.Run(context.Background(), m, strings.NewReader(file), options)
	return o
}

func (m *memory) mustLoad(t require.TestingT, file string, options importer.Options) outcome {
	o := m.load(file, options)
	require.NoError(t, o.err)
	require.Empty(t, o.rejections)
	return o
}

func (m *memory) export(t require.TestingT, format exporter.Format) string {
	var out bytes.Buffer
	require.NoError(t, exporter.Run(context.Background(), m, &out, exporter.Options{Format: format}))
	return out.String()
}

// lines returns the rows as plain JSON, by key.
func (m *memory) lines(t require.TestingT) []string {
	return strings.Split(strings.TrimSuffix(m.export(t, exporter.JSONLines), "\n"), "\n")
}
