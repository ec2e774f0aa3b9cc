package access

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"net/netip"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/pkg/fault"
)

var (
	errWrongPassword = fault.New(fault.Unauthenticated, "the user name or the password is wrong")
	errTooManyLogins = fault.New(fault.Unauthenticated, "too many logins have failed; wait 10 seconds")
	errBusy          = fault.New(fault.Overloaded, "the gateway has too many passwords to check; retry after a pause")
)

// passwords checks them. One that was right is remembered by a keyed digest, so that a driver's many connections cost one slow hash.
type passwords struct {
	key     []byte
	flights singleflight.Group
	// hashing leaves half of the cores to requests.
	hashing chan struct{}

	mu sync.Mutex
	// right is by credential id.
	right map[string][]byte
	// A name's allowance refuses nobody, or anyone could lock a user out. Without it, each try takes a slow hash.
	ofPair, ofAddress, ofName *allowances
	// ownChanges is for users who change their credentials.
	ownChanges *allowances
}

func newPasswords() *passwords {
	return &passwords{
		key: []byte(rand.Text()), hashing: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2)), right: map[string][]byte{},
		ofPair: newAllowances(10, 5*time.Second), ofAddress: newAllowances(50, time.Second), ofName: newAllowances(100, time.Second),
		ownChanges: newAllowances(20, 10*time.Second),
	}
}

func (p *passwords) retain(l *list) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.right, func(id string, _ []byte) bool { return l.holders[id].verifier == nil })
}

// attempt is what failures are counted by.
type attempt struct {
	network netip.Prefix
	name    string
}

func (p *passwords) check(ctx context.Context, from netip.Addr, name string, verifier *clusterv1.Verifier, password string) error {
	// Whoever has one IPv6 address usually has the whole /64.
	network, _ := from.Prefix(min(from.BitLen(), 64))
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(verifier.Id + " " + password))
	digest := mac.Sum(nil)
	_, err, _ := p.flights.Do(string(digest)+network.String()+" "+name, func() (any, error) {
		return nil, p.checkOnce(ctx, attempt{network, name}, verifier, password, digest)
	})
	return err
}

// checkOnce counts a failure first, and takes it back, so that tries made at once are limited too.
func (p *passwords) checkOnce(ctx context.Context, a attempt, verifier *clusterv1.Verifier, password string, digest []byte) error {
	pair, address, name := p.ofPair.of(a), p.ofAddress.of(attempt{network: a.network}), p.ofName.of(attempt{name: a.name})
	p.mu.Lock()
	blocked := pair.spent() || address.spent()
	known := !name.spent() && hmac.Equal(p.right[verifier.Id], digest)
	if !blocked && !known {
		count(1, pair, address, name)
	}
	p.mu.Unlock()
	switch {
	case blocked:
		return errTooManyLogins
	case known:
		return nil
	}

	right := false
	if err := p.inTurn(ctx, func() { right = credential.IsPassword(verifier, password) }); err != nil || !right {
		return cmp.Or[error](err, errWrongPassword)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.right[verifier.Id] = digest
	count(-1, pair, address, name)
	return nil
}

func (p *passwords) inTurn(ctx context.Context, hash func()) error {
	select {
	case p.hashing <- struct{}{}:
		defer func() { <-p.hashing }()
		hash()
		return nil
	case <-ctx.Done():
		return errBusy
	}
}

// PaceOwnChange refuses a user who changes their credentials too often. That needs no grant, and each time
// takes a write to etcd and lines of the audit log.
func (c Caller) PaceOwnChange() error {
	p := c.directory.passwords
	p.mu.Lock()
	defer p.mu.Unlock()
	own := p.ownChanges.of(attempt{name: c.Name()})
	if own.spent() {
		return fault.New(fault.Overloaded, "user %s has changed their credentials too often; wait 10 seconds", c.Name())
	}
	count(1, own)
	return nil
}

// Issue is credential.Issue, in turn with the other slow hashes.
func (d *Directory) Issue(ctx context.Context, asked *hengev1.NewCredentials) (verifiers []*clusterv1.Verifier, issued []*hengev1.Credential, err error) {
	issue := func() { verifiers, issued, err = credential.Issue(asked, d.Seal, d.env.Now()) }
	if asked.Password == nil {
		issue()
	} else if busy := d.passwords.inTurn(ctx, issue); busy != nil {
		return nil, nil, busy
	}
	return verifiers, issued, err
}
