package cqldoor

import (
	"context"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

func (x *exchange) batch(context.Context) error { return refusal.Invalid("BATCH is not supported") }
