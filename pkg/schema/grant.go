package schema

import "github.com/hengedb/henge/pkg/api/hengev1"

// Limited reports whether a grant is for only some of its table's rows or columns.
func Limited(g *hengev1.Grant) bool { return len(g.Columns) > 0 || len(g.Partitions) > 0 || g.OwnRows }

// Grantable returns the permissions that a grant with that scope and those limits may have.
func Grantable(g *hengev1.Grant) (all []hengev1.Permission) {
	for p := hengev1.Permission_PERMISSION_SELECT; hengev1.Permission_name[int32(p)] != ""; p++ {
		ofRows := p == hengev1.Permission_PERMISSION_SELECT || p == hengev1.Permission_PERMISSION_MODIFY
		if ofRows || !Limited(g) && (g.Table == "" || p != hengev1.Permission_PERMISSION_CREATE) {
			all = append(all, p)
		}
	}
	return all
}
