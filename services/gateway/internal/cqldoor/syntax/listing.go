package syntax

// ListRoles is of those that a role has or, without one, of all that the caller may know.
type ListRoles struct {
	Of string
	// Direct leaves out the roles of its roles.
	Direct bool
}

// ListUsers is of the roles that can log in.
type ListUsers struct{}

// ListPermissions is of those of a role and its roles or, without one, of all.
type ListPermissions struct {
	Each []Permission
	// On is nil for any resource. Exact leaves out those that hold it.
	On    *Resource
	Exact bool
	Of    string
}

func (p *parser) listing() Statement {
	of := func() string {
		if p.accept("of") {
			return p.roleName()
		}
		return ""
	}
	switch {
	case p.accept("roles"):
		return &ListRoles{Of: of(), Direct: p.accept("norecursive")}
	case p.accept("users"):
		return &ListUsers{}
	}
	s := &ListPermissions{Each: p.permissionList(false)}
	if p.accept("on") {
		s.On = new(p.resource())
	}
	s.Of, s.Exact = of(), p.accept("norecursive")
	return s
}
