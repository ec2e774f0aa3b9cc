package secrets

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"strings"
)

// maxFileBytes is several times an operating system's bundle of authorities.
const maxFileBytes = 4 << 20

const certificateBlock = "CERTIFICATE"

// readText drops what an editor may have put around a file's text.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxFileBytes:
		return nil, fmt.Errorf("%s is too large for a certificate, key or token", path)
	case bytes.HasPrefix(text, []byte("\xff\xfe")), bytes.HasPrefix(text, []byte("\xfe\xff")):
		return nil, fmt.Errorf("%s is in UTF-16; save it as UTF-8", path)
	}
	return bytes.TrimSpace(bytes.ReplaceAll(text, []byte("\uFEFF"), nil)), nil
}

// ReadToken returns the one word in a file.
func ReadToken(path string) (string, error) {
	text, err := readText(path)
	if err == nil && len(strings.Fields(string(text))) != 1 {
		return "", fmt.Errorf("%s should hold a token, and nothing else", path)
	}
	return string(text), err
}

// ReadCertificates returns those in a PEM file, which has at least one, and none that is cut short.
func ReadCertificates(path string) (certificates []*x509.Certificate, _ error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != certificateBlock {
			continue
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		certificates = append(certificates, certificate)
	}
	// pem.Decode passes over a broken block without a word.
	switch begun := bytes.Count(text, []byte("-----BEGIN "+certificateBlock+"-----")); {
	case begun == 0:
		return nil, fmt.Errorf("%s has no certificate in PEM", path)
	case begun != len(certificates):
		return nil, fmt.Errorf("%s has a certificate that is cut short or damaged", path)
	}
	return certificates, nil
}

// ReadAuthorities returns the certificates in a PEM file, as the roots of trust.
func ReadAuthorities(path string) (*x509.CertPool, error) {
	certificates, err := ReadCertificates(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool, nil
}

// ReadPair returns a certificate with its chain and its key. Both may be in one file.
func ReadPair(certificatePath, keyPath string) (*tls.Certificate, error) {
	chain, err := ReadCertificates(certificatePath)
	if err != nil {
		return nil, err
	}
	key, err := readText(keyPath)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(key, []byte("ENCRYPTED PRIVATE KEY")) || bytes.Contains(key, []byte("4,ENCRYPTED")) {
		return nil, fmt.Errorf("%s is locked with a passphrase; `openssl pkey` takes that off", keyPath)
	}
	pair, err := tls.X509KeyPair(encodeCertificates(chain...), key)
	if err != nil {
		return nil, fmt.Errorf("%s does not hold the key of %s: %w", keyPath, certificatePath, err)
	}
	pair.Leaf = chain[0]
	return &pair, nil
}

func encodeCertificates(certificates ...*x509.Certificate) (text []byte) {
	for _, certificate := range certificates {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: certificateBlock, Bytes: certificate.Raw})...)
	}
	return text
}
