package serve

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/credentials"

	"github.com/hengedb/henge/pkg/localetcd"
	"github.com/hengedb/henge/pkg/secrets"
)

// outsideEtcd is for one that has an authority of its own.
type outsideEtcd struct {
	ca, certificate, key string
}

func (f *outsideEtcd) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.ca, "etcd-ca", "", "the `file` of the authorities of an outside etcd (default, with --etcd-cert or https://, the system's)")
	flags.StringVar(&f.certificate, "etcd-cert", "", "the `file` of the client certificate for an outside etcd")
	flags.StringVar(&f.key, "etcd-key", "", "the `file` of that certificate's key (default the same file)")
}

// dialEtcd returns the client that an instance's flags ask for.
func (p *process) dialEtcd(i instance, log *slog.Logger) (*clientv3.Client, error) {
	secure, err := p.etcdCredentials(i, log)
	if err != nil {
		return nil, err
	}
	etcd, err := localetcd.SecureClient(i.etcd, secure, log)
	if err != nil {
		return nil, fmt.Errorf("--etcd: %w", err)
	}
	return etcd, nil
}

// etcdCredentials returns nil for the clear.
func (p *process) etcdCredentials(i instance, log *slog.Logger) (credentials.TransportCredentials, error) {
	named := func(scheme string) bool {
		return slices.ContainsFunc(i.etcd, func(member string) bool { return strings.HasPrefix(member, scheme) })
	}
	f := i.outsideEtcd
	switch outside := f != (outsideEtcd{}) || named("https://"); {
	case f.key != "" && f.certificate == "":
		return nil, errors.New("--etcd-key needs --etcd-cert")
	case outside && named("http://"):
		return nil, errors.New("--etcd has a member at http://, which cannot go with https://, --etcd-ca or --etcd-cert")
	case outside:
		return secrets.Outside(f.ca, f.certificate, f.key, log)
	case !named("http://"):
		return p.mutual, nil
	case p.keyring != nil && !p.flags.insecure:
		return nil, errors.New("refusing an etcd without TLS, since whoever can write to it can make themselves an administrator; " +
			"give --etcd-ca, --etcd-cert and --etcd-key, or --insecure if only Henge can reach it")
	default:
		return nil, nil
	}
}
