package statement

import (
	"fmt"
	"strconv"

	"github.com/hengedb/henge/cmd/henge/internal/cell"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// CSV has a line for each entry of the ledger, then one for each table's size. No figure is on two
// lines, so each column adds up.
func (s *Statement) CSV() []byte {
	file := []byte("kind,start,keyspace,table,index,principal,read_units,write_units,requests,throttled,stored_bytes,index_bytes")
	if s.Currency != "" {
		file = append(file, ",currency,cost,cost_per_month"...)
	}
	file = append(file, '\n')
	for _, u := range s.Usage {
		cells := []any{"usage", u.Start, u.Keyspace, u.Table, u.Index, u.Principal, u.Read, u.Write, u.Requests, u.Throttled, "", ""}
		if s.Currency != "" {
			cells = append(cells, s.Currency, u.Cost, "")
		}
		file = appendLine(file, cells...)
	}
	for _, storage := range s.Storage {
		cells := []any{"storage", "", storage.Keyspace, storage.Table, "", "", "", "", "", "", storage.Bytes, storage.IndexBytes}
		if s.Currency != "" {
			cells = append(cells, s.Currency, "", storage.CostPerMonth)
		}
		file = appendLine(file, cells...)
	}
	return file
}

// HotCSV has a line for each key.
func HotCSV(keys []*hengev1.HotKey) []byte {
	file := []byte("keyspace,table,key,token,read_units,write_units,throttled,share\n")
	for _, key := range keys {
		file = appendLine(file, key.GetKeyspace(), key.GetTable(), key.GetKey(), key.GetToken(), key.GetReadUnits(), key.GetWriteUnits(), key.GetThrottled(), key.GetShare())
	}
	return file
}

// appendLine writes every string as text, which a spreadsheet does not run, and the rest as numbers.
func appendLine(file []byte, cells ...any) []byte {
	for _, content := range cells {
		switch content := content.(type) {
		case string:
			if content != "" {
				file = cell.AppendText(file, content)
			}
		case float64:
			file = strconv.AppendFloat(file, content, 'f', -1, 64)
		default:
			file = fmt.Append(file, content)
		}
		file = append(file, ',')
	}
	file[len(file)-1] = '\n'
	return file
}
