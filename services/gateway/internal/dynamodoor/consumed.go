package dynamodoor

import (
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

type units struct {
	CapacityUnits      float64
	ReadCapacityUnits  float64 `json:",omitempty"`
	WriteCapacityUnits float64 `json:",omitempty"`
}

type consumedCapacity struct {
	TableName string
	units
	Table                  *units           `json:",omitempty"`
	LocalSecondaryIndexes  map[string]units `json:",omitempty"`
	GlobalSecondaryIndexes map[string]units `json:",omitempty"`
}

// How ConsumedCapacity is laid out.
type layout int

const (
	ofOneTable layout = iota
	ofBatch
	// ofTransaction also tells reads from writes.
	ofTransaction
)

// consumed adds what the request has cost, if it asks for that and its caller may know.
func (c *call) consumed(asked shape.Consumption, as layout) error {
	if asked.ReturnConsumedCapacity == "" || asked.ReturnConsumedCapacity == "NONE" || len(c.tables) == 0 || c.bill.Veiled() {
		return nil
	}
	bill, all := c.bill.Take(), make([]consumedCapacity, len(c.tables))
	for i, t := range c.tables {
		if all[i] = consumedIn(t, bill, as); asked.ReturnConsumedCapacity == "TOTAL" {
			all[i] = consumedCapacity{TableName: all[i].TableName, units: all[i].units}
		}
	}
	if as == ofOneTable {
		return c.member("ConsumedCapacity", all[0])
	}
	return c.member("ConsumedCapacity", all)
}

func consumedIn(t *schema.Table, bill []*hengev1.Consumed, as layout) consumedCapacity {
	total := consumedCapacity{TableName: t.Definition.Name, Table: &units{}, LocalSecondaryIndexes: map[string]units{}, GlobalSecondaryIndexes: map[string]units{}}
	for _, entry := range bill {
		if entry.Table != total.TableName {
			continue
		}
		part := units{CapacityUnits: entry.ReadUnits + entry.WriteUnits}
		if as == ofTransaction {
			part.ReadCapacityUnits, part.WriteCapacityUnits = entry.ReadUnits, entry.WriteUnits
		}
		total.units = units{total.CapacityUnits + part.CapacityUnits, total.ReadCapacityUnits + part.ReadCapacityUnits, total.WriteCapacityUnits + part.WriteCapacityUnits}
		switch ix, err := t.Index(entry.Index); {
		case entry.Index == "":
			total.Table = &part
		case err == nil && !ix.Global():
			total.LocalSecondaryIndexes[entry.Index] = part
		default:
			total.GlobalSecondaryIndexes[entry.Index] = part
		}
	}
	return total
}
