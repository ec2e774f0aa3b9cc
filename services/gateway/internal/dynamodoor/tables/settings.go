// Package tables translates between DynamoDB's definitions of tables and Henge's.
package tables

import (
	"cmp"
	"encoding/json"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

const (
	provisioned, onDemand = "PROVISIONED", "PAY_PER_REQUEST"
	noCeiling             = -1

	// These are among a table's options. An index's warm throughput has its name after a slash.
	classOption, warmOption = "dynamodb.table_class", "dynamodb.warm_throughput"
	// What DynamoDB says of a new table.
	warmReads, warmWrites = 12_000, 4_000
)

var viewTypes = map[string]hengev1.Images{
	"NEW_AND_OLD_IMAGES": hengev1.Images_IMAGES_UNSPECIFIED, "NEW_IMAGE": hengev1.Images_IMAGES_NEW,
	"OLD_IMAGE": hengev1.Images_IMAGES_OLD, "KEYS_ONLY": hengev1.Images_IMAGES_KEYS_ONLY,
}

func billingOf(capacity *hengev1.Capacity) string {
	if capacity.GetProvisioned() != nil || capacity.GetAutoScaled() != nil {
		return provisioned
	}
	return onDemand
}

// capacityOf returns what a table, or its index if one is named, is to have under a billing mode. What is not
// given stays as it was.
func capacityOf(billing, index string, given shape.Throughput, was *hengev1.Capacity) (*hengev1.Capacity, error) {
	switch rates, ceilings := given.ProvisionedThroughput, given.OnDemandThroughput; {
	case billing == onDemand && rates != nil && index != "":
		return nil, refusal.Parameter("ProvisionedThroughput should not be specified for index: %s when BillingMode is PAY_PER_REQUEST", index)
	case billing == onDemand && rates != nil:
		return nil, refusal.Parameter("Neither ReadCapacityUnits nor WriteCapacityUnits can be specified when BillingMode is PAY_PER_REQUEST")
	case billing == onDemand:
		return withCeilings(was.GetOnDemand(), ceilings)
	case ceilings != nil:
		return nil, refusal.Parameter("OnDemandThroughput can only be specified when BillingMode is PAY_PER_REQUEST")
	case rates != nil:
		return &hengev1.Capacity{Mode: &hengev1.Capacity_Provisioned{Provisioned: &hengev1.Rates{ReadUnits: rates.ReadCapacityUnits, WriteUnits: rates.WriteCapacityUnits}}}, nil
	case billingOf(was) == provisioned:
		return was, nil
	case index != "":
		return nil, refusal.Parameter("ProvisionedThroughput must be specified for index: %s", index)
	default:
		return nil, refusal.Parameter("ReadCapacityUnits and WriteCapacityUnits must both be specified when BillingMode is PROVISIONED")
	}
}

func withCeilings(was *hengev1.Rates, given *shape.OnDemandThroughput) (*hengev1.Capacity, error) {
	rates := &hengev1.Rates{ReadUnits: was.GetReadUnits(), WriteUnits: was.GetWriteUnits()}
	if given != nil {
		for rate, ceiling := range map[*int64]*int64{&rates.ReadUnits: given.MaxReadRequestUnits, &rates.WriteUnits: given.MaxWriteRequestUnits} {
			if ceiling != nil && *ceiling == 0 {
				return nil, refusal.Parameter("A maximum of OnDemandThroughput must be at least 1, or -1 for none")
			} else if ceiling != nil {
				*rate = max(*ceiling, 0)
			}
		}
	}
	if rates.ReadUnits == 0 && rates.WriteUnits == 0 {
		return nil, nil
	}
	return &hengev1.Capacity{Mode: &hengev1.Capacity_OnDemand{OnDemand: rates}}, nil
}

// streamOf returns nil unless the specification, which may be nil, turns a stream on.
func streamOf(given *shape.StreamSpecification) (*hengev1.Stream, error) {
	switch {
	case given == nil:
		return nil, nil
	case given.StreamEnabled && given.StreamViewType == "":
		return nil, refusal.Parameter("If stream is being enabled, then UpdateViewType is required")
	case given.StreamEnabled:
		return &hengev1.Stream{Images: viewTypes[given.StreamViewType]}, nil
	case given.StreamViewType != "":
		return nil, refusal.Parameter("Table is being created with a stream disabled, UpdateViewType should not be specified")
	default:
		return nil, nil
	}
}

// optionsOf returns the settings that are only kept, and refuses one that would promise what Henge does not do.
func optionsOf(r *shape.TableSettings, was map[string]string) (map[string]string, error) {
	if r.SSESpecification != nil && r.SSESpecification.Enabled {
		return nil, refusal.Invalid("Henge does not support the parameter SSESpecification, since it has no keys of AWS KMS; leave it out")
	}
	options := map[string]string{}
	if r.TableClass != "" {
		options[classOption] = r.TableClass
	}
	keepWarm(options, was, warmOption, r.WarmThroughput)
	return options, nil
}

// keepWarm sets an option, of which what is not given stays as it was.
func keepWarm(options, was map[string]string, option string, given *shape.WarmThroughput) {
	if given == nil {
		return
	}
	warm := warmIn(was[option])
	warm = shape.WarmThroughput{ReadUnitsPerSecond: cmp.Or(given.ReadUnitsPerSecond, warm.ReadUnitsPerSecond), WriteUnitsPerSecond: cmp.Or(given.WriteUnitsPerSecond, warm.WriteUnitsPerSecond)}
	encoded, _ := json.Marshal(warm) // It has only numbers.
	options[option] = string(encoded)
}

func warmIn(option string) shape.WarmThroughput {
	warm := shape.WarmThroughput{ReadUnitsPerSecond: warmReads, WriteUnitsPerSecond: warmWrites}
	_ = json.Unmarshal([]byte(option), &warm) // It may never have been set.
	return warm
}

// Tags returns a list of them by key.
func Tags(list []shape.Tag) (map[string]string, error) {
	tags := map[string]string{}
	for _, tag := range list {
		if _, repeated := tags[tag.Key]; repeated {
			return nil, refusal.Invalid("Duplicate Tag Keys provided as input: Duplicate Tag Key found %s", tag.Key)
		}
		tags[tag.Key] = tag.Value
	}
	return tags, nil
}
