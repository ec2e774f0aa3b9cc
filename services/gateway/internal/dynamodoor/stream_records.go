package dynamodoor

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/tables"
)

const maxRecords = 1000

func (c *call) getRecords(r *shape.GetRecords) error {
	s, cursor, err := c.openIterator(r.ShardIterator)
	if err != nil {
		return err
	}
	err = c.ticket.Read(c.ctx, func() error {
		page, err := c.core.ReadShard(c.ctx, s.Stream, cursor, int(cmp.Or(r.Limit, maxRecords)))
		if err != nil {
			return err
		}
		if page.Next != "" {
			c.text("NextShardIterator", c.iterator(s, page.Next))
		}
		return c.render(len(page.Changes)*limits.PageBytes/maxRecords, func() error {
			region := c.region()
			c.out.FieldStart("Records")
			c.out.ArrStart()
			for _, change := range page.Changes {
				c.encodeRecord(s, region, sequenceNumber(page.Log, change.Time), change)
			}
			c.out.ArrEnd()
			return nil
		})
	})
	if errors.Is(err, core.ErrNotOurCursor) {
		return errIterator
	}
	return err
}

func (c *call) encodeRecord(s *stream, region, sequence string, change core.Change) {
	event, t := "MODIFY", s.keys.Table
	if change.Old == nil {
		event = "INSERT"
	} else if change.New == nil {
		event = "REMOVE"
	}
	id := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", t.StreamId, t.StreamCreated, sequence))
	c.out.ObjStart()
	c.text("eventID", hex.EncodeToString(id[:16]))
	c.text("eventName", event)
	c.text("eventVersion", "1.1")
	c.text("eventSource", "aws:dynamodb")
	if c.text("awsRegion", region); change.Expired {
		c.out.FieldStart("userIdentity")
		c.out.RawStr(`{"Type":"Service","PrincipalId":"dynamodb.amazonaws.com"}`)
	}

	switch t.Definition.Stream.Images {
	case hengev1.Images_IMAGES_NEW:
		change.Old = nil
	case hengev1.Images_IMAGES_OLD:
		change.New = nil
	case hengev1.Images_IMAGES_KEYS_ONLY:
		change.Old, change.New = nil, nil
	}
	c.out.FieldStart("dynamodb")
	c.out.ObjStart()
	c.out.FieldStart("ApproximateCreationDateTime")
	c.out.Int64(change.Time / 1e6)
	c.item("Keys", change.Key)
	c.item("NewImage", change.New)
	c.item("OldImage", change.Old)
	c.text("SequenceNumber", sequence)
	c.out.FieldStart("SizeBytes")
	c.out.Int(change.Key.Size() + change.New.Size() + change.Old.Size())
	c.text("StreamViewType", tables.ViewType(t.Definition.Stream))
	c.out.ObjEnd()
	c.out.ObjEnd()
}
