package schema

import "github.com/hengedb/henge/pkg/api/hengev1"

// Limited reports whether a grant is for only some of its table's rows or columns.
func Limited(g *hengev1.Grant) bool { return len(g.Columns) > 0 || len(g.Partitions) > 0 || g.OwnRows }
