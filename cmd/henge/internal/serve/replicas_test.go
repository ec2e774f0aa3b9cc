package serve

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/storage"
)

func TestAutoAdvertisesOnlyAnAddressThatIsCertain(t *testing.T) {
	for interfaces, want := range map[string]string{
		"127.0.0.1 ::1 fe80::1 172.18.0.5": "172.18.0.5",
		"2001:db8::5 172.18.0.5":           "172.18.0.5",
		"127.0.0.1 2001:db8::5":            "2001:db8::5",
		"127.0.0.1 169.254.1.1":            "",
		"10.0.0.5 172.18.0.5":              "",
	} {
		var addresses []net.Addr
		for literal := range strings.FieldsSeq(interfaces) {
			ip := netip.MustParseAddr(literal)
			addresses = append(addresses, &net.IPNet{IP: net.ParseIP(literal), Mask: net.CIDRMask(16, ip.BitLen())})
		}
		got, err := onlyAddress(addresses)
		if want == "" {
			require.ErrorContains(t, err, "name one", interfaces)
			continue
		}
		require.NoError(t, err, interfaces)
		require.Equal(t, want, got.String())
	}
}

func TestNodesNeverShareADirectory(t *testing.T) {
	settings := instance{service: &storageService, dirs: filepath.Join(t.TempDir(), "nodes")}
	var names []string
	var nest func(instance) error
	nest = func(i instance) error {
		require.Equal(t, filepath.Join(settings.dirs, i.name), i.dir)
		if names = append(names, i.name); len(names)%3 == 0 {
			return nil
		}
		return inFreeDirectory(settings, nest)
	}
	for range 2 {
		require.NoError(t, inFreeDirectory(settings, nest))
	}
	require.Equal(t, "storage-1 storage-2 storage-3 storage-1 storage-2 storage-3", strings.Join(names, " "))
}

func TestOnlyANodeThatHasLeftIsPassedOver(t *testing.T) {
	settings := instance{service: &storageService, dirs: t.TempDir()}
	var names []string
	broken := errors.New("broken")
	run := func(i instance) error {
		require.NoError(t, os.MkdirAll(i.dir, 0o700))
		if names = append(names, i.name); i.name == "storage-1" {
			return storage.ErrLeft
		}
		return broken
	}
	for range 2 {
		require.ErrorIs(t, inFreeDirectory(settings, run), broken)
	}
	require.Equal(t, []string{"storage-1", "storage-2", "storage-2"}, names)
}
