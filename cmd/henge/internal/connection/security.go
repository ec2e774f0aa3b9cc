package connection

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/pflag"

	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/secrets"
)

// systemAuthorities, in place of a file, trusts those of the operating system.
const systemAuthorities = "system"

// security says whom a command trusts, and who it is. No flag takes a secret itself, which `ps` would show.
type security struct {
	secrets, ca, certificate, key, tokenFile string
	insecure                                 bool
}

func (s *security) register(flags *pflag.FlagSet) {
	flags.StringVar(&s.secrets, "secrets", "", "connect as the administrator of this `directory` from \"henge init\", or none (default HENGE_SECRETS, or "+secrets.DefaultDir+" if it exists)")
	flags.StringVar(&s.ca, "ca", "", "connect over TLS, trusting the authorities in this `file`, or system (default HENGE_CA)")
	flags.StringVar(&s.tokenFile, "token-file", "", "log in with the token in this `file` (default the token in HENGE_TOKEN)")
	flags.StringVar(&s.certificate, "cert", "", "log in with the client certificate in this `file` (default HENGE_CERT)")
	// Several commands have a --key of their own.
	flags.StringVar(&s.key, "cert-key", "", "the `file` with that certificate's key (default HENGE_CERT_KEY, or the same file)")
	flags.BoolVar(&s.insecure, "insecure", false, "send a token without TLS even to an address that is not loopback")
}

// Secrets returns the secrets directory, or "" if there is none.
func (f *Flags) Secrets() (secrets.Dir, error) { return secrets.Find(f.security.secrets) }

func (s security) options() ([]client.Option, error) {
	dir, err := secrets.Find(s.secrets)
	if err != nil {
		return nil, err
	}
	config, err := s.trust(dir)
	if err != nil {
		return nil, err
	}
	login, err := s.login()
	if login == nil && err == nil {
		login, err = asAdmin(dir, config)
	}
	if err != nil {
		return nil, err
	}
	var options []client.Option
	if login != nil {
		options = append(options, login)
	}
	if config != nil {
		options = append(options, client.WithTLS(config))
	}
	if s.insecure {
		options = append(options, client.WithInsecure())
	}
	return options, nil
}

// trust returns nil for no TLS.
func (s security) trust(dir secrets.Dir) (*tls.Config, error) {
	switch ca := cmp.Or(s.ca, os.Getenv("HENGE_CA")); {
	case ca == systemAuthorities:
		return &tls.Config{}, nil
	case ca != "":
		trusted, err := secrets.ReadAuthorities(ca)
		if err != nil {
			return nil, fmt.Errorf("--ca: %w", err)
		}
		return &tls.Config{RootCAs: trusted}, nil
	case dir != "":
		return dir.ClientTLS()
	default:
		return nil, nil
	}
}

// login returns nil if no credential was given.
func (s security) login() (client.Option, error) {
	token, certificate := os.Getenv(secrets.TokenVariable), os.Getenv("HENGE_CERT")
	switch {
	case s.tokenFile != "" && s.certificate != "":
		return nil, errors.New("give --token-file or --cert, not both")
	case s.key != "" && cmp.Or(s.certificate, certificate) == "":
		return nil, errors.New("--cert-key needs --cert")
	case s.tokenFile != "":
		token, err := secrets.ReadToken(s.tokenFile)
		if err != nil {
			// The path is left out, as it may be the token itself, given by mistake.
			if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
				err = pathErr.Err
			}
			return nil, fmt.Errorf("--token-file: %w", err)
		}
		return client.WithToken(token), nil
	case s.certificate != "":
		return withCertificate(s.certificate, s.key)
	case token != "" && certificate != "":
		return nil, errors.New("both HENGE_TOKEN and HENGE_CERT are set; unset one, or choose with --token-file or --cert")
	case token != "":
		return client.WithToken(token), nil
	case certificate != "":
		return withCertificate(certificate, cmp.Or(s.key, os.Getenv("HENGE_CERT_KEY")))
	default:
		return nil, nil
	}
}

func withCertificate(certificate, key string) (client.Option, error) {
	pair, err := secrets.ReadPair(certificate, cmp.Or(key, certificate))
	if err != nil {
		return nil, fmt.Errorf("--cert and --cert-key: %w", err)
	}
	return client.WithCertificate(*pair), nil
}

// asAdmin gives the directory's token only to a connection that trusts the directory's authorities and no others.
func asAdmin(dir secrets.Dir, config *tls.Config) (client.Option, error) {
	if dir == "" {
		return nil, nil
	}
	if own, err := dir.ClientTLS(); err != nil || !own.RootCAs.Equal(config.RootCAs) {
		return nil, nil
	}
	admin, err := dir.Admin()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return client.WithToken(admin.Token), err
}
