package dynamodoor

import (
	"cmp"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/tables"
)

func (c *call) describeTimeToLive(r *shape.NamedTable) error {
	t, err := c.resolve(r.TableName)
	if err != nil {
		return err
	}
	description := tables.Object{"TimeToLiveStatus": "DISABLED"}
	if expiry := t.Table.Definition.Expiry; expiry.GetStatus().GetBuilding() {
		description = tables.Object{"TimeToLiveStatus": "ENABLING", "AttributeName": expiry.Column}
	} else if expiry != nil {
		description = tables.Object{"TimeToLiveStatus": "ENABLED", "AttributeName": expiry.Column}
	}
	return c.member("TimeToLiveDescription", description)
}

func (c *call) updateTimeToLive(r *shape.UpdateTimeToLive) error {
	t, err := c.resolve(r.TableName)
	if err != nil {
		return err
	}
	wanted := r.TimeToLiveSpecification
	change := &hengev1.AlterTableRequest{DropExpiry: !wanted.Enabled}
	switch expiry := t.Table.Definition.Expiry; {
	case expiry != nil && expiry.Column != wanted.AttributeName:
		return refusal.Invalid("TimeToLive is active on a different AttributeName: current AttributeName is %s", expiry.Column)
	case expiry != nil && wanted.Enabled:
		return refusal.Invalid("TimeToLive is already enabled")
	case expiry == nil && !wanted.Enabled:
		return refusal.Invalid("TimeToLive is already disabled")
	case wanted.Enabled:
		change.Expiry = &hengev1.Expiry{Column: wanted.AttributeName}
	}
	return cmp.Or(c.alter(r.TableName, change), c.member("TimeToLiveSpecification", wanted))
}
