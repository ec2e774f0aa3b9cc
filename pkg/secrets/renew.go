package secrets

import (
	"crypto/x509"
	"fmt"
	"slices"
	"time"
)

// Renew issues the services' certificate and the door's again, with new keys, and adds hosts to the door's.
// It leaves a door certificate from an outside authority alone, and reports whether there is one.
func (d Dir) Renew(addedHosts []string, now time.Time) (outsideDoor bool, _ error) {
	ca, trusted, err := d.authority()
	if err != nil {
		return false, err
	}
	if now.After(ca.certificate.NotAfter) {
		return false, fmt.Errorf("the authority expired on %s; make another with `henge secrets new-ca`", ca.certificate.NotAfter.Format(time.DateOnly))
	}
	files, err := ca.issueService(now)
	if err != nil {
		return false, err
	}
	hosts := localHosts()
	if !d.lacks(DoorFile) {
		door, err := ReadCertificates(d.Path(DoorFile))
		switch {
		case err != nil:
			return false, fmt.Errorf("%w; delete it to have a new one made", err)
		case signedByAny(door[0], trusted):
			hosts = Hosts(door[0])
		case len(addedHosts) > 0:
			return true, fmt.Errorf("%s is from an outside authority, so Henge cannot add hosts to it; get another from there, or delete it to have one made", d.Path(DoorFile))
		default:
			return true, d.replace(files...)
		}
	}
	if hosts, err = addHosts(hosts, addedHosts); err != nil {
		return false, err
	}
	door, err := ca.issueDoor(hosts, now)
	if err != nil {
		return false, err
	}
	return false, d.replace(append(files, door...)...)
}

// NewAuthority makes the one that signs from now on. Those before it stay trusted, and their keys are not needed.
func (d Dir) NewAuthority(now time.Time) error {
	if err := d.require(CAFile); err != nil {
		return err
	}
	trusted, err := ReadCertificates(d.Path(CAFile))
	if err != nil {
		return err
	}
	ca, err := newAuthority(now)
	if err != nil {
		return err
	}
	files, err := filesOf(ca, CAFile, CAKeyFile, trusted...)
	if err != nil {
		return err
	}
	return d.replace(files...)
}

// DropOldAuthorities leaves only the one that signs, and returns how many it dropped.
func (d Dir) DropOldAuthorities() (int, error) {
	ca, trusted, err := d.authority()
	if err != nil {
		return 0, err
	}
	old := slices.DeleteFunc(trusted, ca.certificate.Equal)
	for _, name := range []string{ServiceFile, DoorFile} {
		if chain, err := ReadCertificates(d.Path(name)); err == nil && signedByAny(chain[0], old) {
			return 0, fmt.Errorf("an old authority signed %s; run `henge secrets renew` first", d.Path(name))
		}
	}
	return len(old), d.replace(file{CAFile, encodeCertificates(ca.certificate)})
}

func signedByAny(certificate *x509.Certificate, authorities []*x509.Certificate) bool {
	return slices.ContainsFunc(authorities, func(ca *x509.Certificate) bool { return certificate.CheckSignatureFrom(ca) == nil })
}
