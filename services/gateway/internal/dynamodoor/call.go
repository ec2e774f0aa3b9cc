package dynamodoor

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/signature"
)

// call is one request, and its response so far. A handler adds members to the response's object.
type call struct {
	*Door
	ctx     context.Context
	request *http.Request
	out     *jx.Encoder
	ticket  admission.Ticket
	bill    core.Bill

	// claim is empty while the cluster is open. The other two are set once the caller has logged in.
	claim   signature.Claim
	session *access.Session
	caller  access.Caller

	// mu guards what the items of a batch share.
	mu sync.Mutex
	// tables are those that the request has been bound to.
	tables []*schema.Table
}

func (c *call) table(name string) core.TableName {
	return core.TableName{Keyspace: c.Keyspace, Table: name}
}

// bind begins every core.Read.Bind and core.Write.Bind.
func (c *call) bind(t *schema.Table) (keyschema.Schema, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.tables, func(other *schema.Table) bool { return other.Definition.Name == t.Definition.Name }); i >= 0 {
		c.tables[i] = t
	} else {
		c.tables = append(c.tables, t)
	}
	return keyschema.Of(t)
}

// member adds one to the response, as encoding/json has it.
func (c *call) member(name string, v any) error {
	encoded, err := json.Marshal(v)
	c.out.FieldStart(name)
	c.out.Raw(encoded)
	return err
}

// item adds an item to the object being written, unless it is nil.
func (c *call) item(name string, item schema.Row) {
	if item != nil {
		c.out.FieldStart(name)
		dynamojson.EncodeItem(c.out, item)
	}
}

// text adds a string to the object being written, unless it is empty.
func (c *call) text(name, text string) {
	if text != "" {
		c.out.FieldStart(name)
		c.out.Str(text)
	}
}

var signedRegion = regexp.MustCompile(`/\d{8}/([a-z0-9-]{1,32})/dynamodb/`)

// region is whichever the caller believes that it is calling.
func (c *call) region() string {
	if match := signedRegion.FindStringSubmatch(c.request.Header.Get("Authorization")); match != nil {
		return match[1]
	}
	return "us-east-1"
}

// arn names a table or, if one is given, its index.
func (c *call) arn(table, index string) string {
	return shape.ARN{Region: c.region(), Account: shape.Account, Table: table, Kind: shape.IndexKind, Name: index}.String()
}

// only returns the item of a page that has one at most. The page may be nil.
func only(page *core.Page) (schema.Row, error) {
	if page == nil || page.Len() == 0 {
		return nil, nil
	}
	return page.Row(0)
}
