package credential

import (
	"regexp"

	"github.com/hengedb/henge/pkg/fault"
)

// Anonymous is every caller's name while a cluster has no users.
const Anonymous = "anonymous"

var validName = regexp.MustCompile(`^[\pL\pN_.@+:-]{1,128}$`)

// CheckName refuses one that no user or role may have.
func CheckName(name string) error {
	switch {
	case name == Anonymous:
		return fault.New(fault.InvalidRequest, "the name %s is kept for callers who have not logged in", Anonymous)
	case !validName.MatchString(name):
		return fault.New(fault.InvalidRequest, "the name of a user or role is 1 to 128 letters, digits and _.@+:- characters, not %.80q", name)
	default:
		return nil
	}
}
