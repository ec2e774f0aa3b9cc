package dynamodoor

import (
	"maps"
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/tables"
)

// tagged returns the table that an ARN names. One that is not here may be in the account that the ARN names.
func (c *call) tagged(r shape.Resource) (*hengev1.Table, error) {
	arn, ok := shape.ParseARN(r.ResourceArn)
	if !ok || arn.Kind != "" {
		return nil, refusal.Invalid("Invalid TableArn: Invalid ResourceArn provided as input %s", r.ResourceArn)
	}
	t, err := c.resolve(arn.Table)
	switch {
	case err == nil:
		return t.Table.Definition, nil
	case refusal.From(err).Type != refusal.NotFound:
		return nil, err
	case arn.Account != shape.Account:
		return nil, refusal.New(refusal.AccessDenied, "The resource %s is not here, and is of another account than %s", r.ResourceArn, shape.Account)
	default:
		return nil, refusal.New(refusal.NotFound, "Requested resource not found: ResourceArn: %s not found", r.ResourceArn)
	}
}

func (c *call) tagResource(r *shape.TagResource) error {
	t, err := c.tagged(r.Resource)
	if err != nil {
		return err
	}
	if len(r.Tags) == 0 {
		return refusal.Invalid("Atleast one Tag needs to be provided as Input.")
	}
	tags, err := tables.Tags(r.Tags)
	if err != nil {
		return err
	}
	return c.alter(t.Name, &hengev1.AlterTableRequest{SetTags: tags})
}

func (c *call) untagResource(r *shape.UntagResource) error {
	t, err := c.tagged(r.Resource)
	if err != nil {
		return err
	}
	if len(r.TagKeys) == 0 {
		return refusal.Invalid("Atleast one Tag Key needs to be provided as Input.")
	}
	return c.alter(t.Name, &hengev1.AlterTableRequest{DropTags: r.TagKeys})
}

func (c *call) listTags(r *shape.ListTagsOfResource) error {
	t, err := c.tagged(r.Resource)
	if err != nil {
		return err
	}
	if r.NextToken != "" {
		return errNextToken // All tags fit in one response, so none has been given out.
	}
	tags := []shape.Tag{}
	for _, key := range slices.Sorted(maps.Keys(t.Tags)) {
		tags = append(tags, shape.Tag{Key: key, Value: t.Tags[key]})
	}
	return c.member("Tags", tags)
}
