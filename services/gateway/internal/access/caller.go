package access

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
)

// Permission is described in proto/henge/v1/access.proto.
type Permission = hengev1.Permission

// The permissions, by shorter names.
const (
	Select    = hengev1.Permission_PERMISSION_SELECT
	Modify    = hengev1.Permission_PERMISSION_MODIFY
	Create    = hengev1.Permission_PERMISSION_CREATE
	Alter     = hengev1.Permission_PERMISSION_ALTER
	Drop      = hengev1.Permission_PERMISSION_DROP
	Authorize = hengev1.Permission_PERMISSION_AUTHORIZE
	Describe  = hengev1.Permission_PERMISSION_DESCRIBE
	Monitor   = hengev1.Permission_PERMISSION_MONITOR
	Operate   = hengev1.Permission_PERMISSION_OPERATE
)

// NameOf returns a permission's, such as "SELECT".
func NameOf(p Permission) string { return strings.TrimPrefix(p.String(), "PERMISSION_") }

// Scope is a table, a keyspace or, if it is the zero Scope, the cluster.
type Scope struct{ Keyspace, Table string }

// Traces is the table of CQL's. No grant lets anyone read it: the door shows users their own.
var Traces = Scope{schema.SystemKeyspace, "cql_traces"}

// ScopeOf takes a table, or the entries of an index or view, which go by their table's grants.
func ScopeOf(t *schema.Table) Scope {
	if t.IndexOf != nil {
		t = t.IndexOf.Base
	}
	return Scope{t.Definition.Keyspace, t.Definition.Name}
}

func (s Scope) String() string {
	switch {
	case s.Table != "":
		return fmt.Sprintf("table %.48s.%.255s", s.Keyspace, s.Table)
	case s.Keyspace != "":
		return fmt.Sprintf("keyspace %.48s", s.Keyspace)
	default:
		return "the cluster"
	}
}

// rights is the grants of a user and of their roles.
type rights struct {
	superuser bool
	// principals begins with the user.
	principals []*clusterv1.Principal
	// whole has a bit for each permission that is held without limits.
	whole map[Scope]uint32
	// limited has the others.
	limited map[Scope][]limit
	// within has each scope in or on which there is a grant.
	within map[Scope]bool
}

var everything = &rights{superuser: true}

func rightsOf(principals []*clusterv1.Principal) *rights {
	r := &rights{principals: principals, whole: map[Scope]uint32{}, limited: map[Scope][]limit{}, within: map[Scope]bool{}}
	for _, principal := range principals {
		r.superuser = r.superuser || principal.Superuser
		for _, g := range principal.Grants {
			scope := Scope{g.Keyspace, g.Table}
			r.within[scope], r.within[Scope{Keyspace: g.Keyspace}], r.within[Scope{}] = true, true, true
			if !schema.Limited(g) {
				r.whole[scope] |= 1 << g.Permission
			} else if scope != Traces {
				r.limited[scope] = append(r.limited[scope], limitOf(g, principals[0].Name))
			}
		}
	}
	return r
}

// Caller is a session with its rights of one moment. It is not kept beyond a request.
type Caller struct {
	directory *Directory
	session   *Session
	rights    *rights
}

// Name is the user's, or "anonymous".
func (c Caller) Name() string { return c.session.user }

// Superuser reports whether the caller may do anything.
func (c Caller) Superuser() bool { return c.rights.superuser }

// Is reports whether the caller is the user of that name, or has the role.
func (c Caller) Is(name string) bool {
	return slices.ContainsFunc(c.rights.principals, func(p *clusterv1.Principal) bool { return p.Name == name })
}

// permissions has a bit for each that holds in the whole of a scope.
func (c Caller) permissions(s Scope) uint32 {
	if c.rights.superuser {
		return ^uint32(0)
	}
	held := c.rights.whole[Scope{}]
	if s.Keyspace == schema.SystemKeyspace {
		held &^= 1 << Select // Its rows are about other users, and are granted by name.
	}
	if held |= c.rights.whole[Scope{Keyspace: s.Keyspace}] | c.rights.whole[s]; s == Traces {
		held &^= 1 << Select
	}
	return held
}

// Has reports whether the caller has a permission, without limits.
func (c Caller) Has(p Permission, s Scope) bool { return c.permissions(s)&(1<<p) != 0 }

// SeesAll reports whether the caller may know the definition of everything in a scope.
func (c Caller) SeesAll(s Scope) bool { return c.permissions(s) != 0 }

// Sees reports whether the caller has any grant on, in or over a scope, and so may know its definition.
func (c Caller) Sees(s Scope) bool { return c.SeesAll(s) || c.rights.within[s] }

// Measures reports whether the caller may know how much a table holds.
func (c Caller) Measures(s Scope) bool { return c.Has(Select, s) || c.Has(Monitor, s) }

// Need is Has, with a refusal.
func (c Caller) Need(p Permission, s Scope) error {
	if c.Has(p, s) {
		return nil
	}
	return c.Deny(fmt.Sprintf("%s on %s", NameOf(p), s), "")
}

// NeedToSee is Sees, with a refusal.
func (c Caller) NeedToSee(s Scope) error {
	if c.Sees(s) {
		return nil
	}
	return c.DenySight(s)
}

// DenySight is the refusal for what is not there, too: a caller who may not see it must not tell the two apart.
func (c Caller) DenySight(s Scope) error {
	return c.Deny(fmt.Sprintf("a grant on %s", s), ", if that exists")
}

// NeedSuperuser refuses anyone else.
func (c Caller) NeedSuperuser(to string) error {
	if c.Superuser() {
		return nil
	}
	return c.Deny("a superuser's right to "+to, "")
}

// Deny logs what the caller lacks, and returns the refusal. Only the caller gets the advice, which may quote the request.
func (c Caller) Deny(lacks, advice string) error {
	c.directory.audit.repeatable(event{kind: "refusal", user: c.session.user, Origin: c.session.origin, detail: lacks})
	return fault.New(fault.PermissionDenied, "user %s lacks %s%s", c.session.user, lacks, advice)
}
