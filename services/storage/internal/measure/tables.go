package measure

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

const (
	// bytesPerKey turns a sample's bytes into a bound on its keys, which counts deleted ones.
	bytesPerKey = 32
	// fairSample is how many partitions it takes to judge the others by.
	fairSample = 16
	// ampleBytes is the most that is read of a table whose files show that it cannot be read whole.
	ampleBytes = 1 << 20
)

// Tables returns about how large each table is between two tokens.
//
// The sizes of files leave out what is still in memory, and go by whole blocks. So the start of each table
// is read: that is all of a small one, and shows how much of a larger one has yet to be flushed.
func (s *Sizes) Tables(request *clusterv1.Measure) ([]*clusterv1.Size, error) {
	whole, err := s.Engine.View()
	if err != nil {
		return nil, err
	}
	defer whole.Close()
	flushed, err := s.Engine.FlushedView()
	if err != nil {
		return nil, err
	}
	defer flushed.Close()
	sizes := make([]*clusterv1.Size, len(request.Tables))
	for i, table := range request.Tables {
		if sizes[i], err = s.table(whole, flushed, table, request); err != nil {
			return nil, err
		}
	}
	return sizes, nil
}

func (s *Sizes) table(whole, flushed *engine.View, table uint64, request *clusterv1.Measure) (*clusterv1.Size, error) {
	span := &clusterv1.Span{Start: keys.TokenStart(table, request.FirstToken), End: keys.TokenEnd(table, request.LastToken)}
	onDisk, err := s.Engine.SpanBytes(span.Start, span.End)
	if err != nil {
		return nil, err
	}
	sampleBytes := request.SampleBytes
	if onDisk > uint64(sampleBytes) {
		sampleBytes = min(sampleBytes, ampleBytes)
	}
	limit := &clusterv1.Work{Entries: sampleBytes / bytesPerKey, Bytes: uint64(sampleBytes)}
	rows, partitions, reached := 0, 0, request.FirstToken
	sample, err := whole.Walk(span, limit, func(key, _ []byte) error {
		rows++
		if _, token, _ := keys.Locate(key); token != reached {
			partitions, reached = partitions+1, token
		}
		return nil
	})
	if err != nil || sample.Stop == nil {
		return &clusterv1.Size{Bytes: uint64(sample.Bytes), Rows: uint64(rows), Partitions: uint64(partitions)}, err
	}

	inFiles, err := flushed.Walk(&clusterv1.Span{Start: span.Start, End: sample.Stop}, limit, func(_, _ []byte) error { return nil })
	if err != nil {
		return nil, err
	}
	unflushed := float64(max(sample.Bytes-inFiles.Bytes, 0))
	// Tokens are hashes, so the rest of them are like these.
	scale := float64(uint64(request.LastToken-request.FirstToken)) / float64(uint64(reached-request.FirstToken))
	switch {
	case inFiles.Stop != nil:
		unflushed = 0 // The files have more there than is left.
	case partitions >= fairSample:
		unflushed *= scale
	}
	bytes := max(onDisk+uint64(unflushed), uint64(sample.Bytes))
	if partitions < fairSample {
		scale = float64(bytes) / float64(max(sample.Bytes, 1))
	}
	return &clusterv1.Size{Bytes: bytes, Rows: uint64(float64(rows) * scale), Partitions: uint64(float64(partitions) * scale)}, nil
}
