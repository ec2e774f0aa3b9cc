// Package language is how one door runs a statement in the language of another, without knowing that door.
package language

import (
	"context"
	"net/netip"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/core"
)

// Language runs statements as the caller whose session is in the context. Its errors are faults.
type Language interface {
	Execute(ctx context.Context, call *Call) (*hengev1.ExecuteResponse, error)
}

// Call is one statement that has been admitted.
type Call struct {
	Text, Keyspace string
	Consistency    hengev1.Consistency
	Parameters     []value.Value
	// PageSize is 0 for as many rows as fit.
	PageSize  int
	PageToken string
	// Local is the address that the caller has connected to.
	Local netip.AddrPort

	Ticket *admission.Ticket
	Bill   *core.Bill
	// Render returns a row for the response, and has the ticket hold its memory.
	Render func(schema.Row) *hengev1.Row
}
