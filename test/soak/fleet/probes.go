//go:build linux

package fleet

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/secrets"
	"github.com/hengedb/henge/test/program"
)

// Patience bounds a wait for what should happen once no fault is in the way. It is no measure of speed.
const Patience = 3 * time.Minute

// Await repeats a check until it passes. If that takes too long, it returns the last failure.
func Await(ctx context.Context, check func(context.Context) error) error {
	for began := time.Now(); ; {
		err := check(ctx)
		if err == nil || time.Since(began) > Patience || !lifecycle.Sleep(ctx, 500*time.Millisecond) {
			return err
		}
	}
}

// probes reach the instances' HTTP ports.
type probes struct {
	client *http.Client
	token  string
}

func newProbes(dir secrets.Dir) (p probes, _ error) {
	config, err := dir.ClientTLS()
	if err != nil {
		return p, err
	}
	p.client = &http.Client{Transport: &http.Transport{TLSClientConfig: config}, Timeout: 3 * time.Second}
	p.token, err = secrets.ReadToken(dir.Path(secrets.ScrapeTokenFile))
	return p, err
}

func (i *Instance) page(ctx context.Context, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprint("https://", i.Host, ":", kinds[i.Service].port+1, path), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+i.fleet.probes.token)
	response, err := i.fleet.probes.client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", i.Name, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %s with %s: %s", i.Name, path, response.Status, body)
	}
	return body, err
}

// Ready asks /readyz.
func (i *Instance) Ready(ctx context.Context) error {
	_, err := i.page(ctx, "/readyz")
	return err
}

// AwaitReady returns once every instance has been.
func (f *Fleet) AwaitReady(ctx context.Context) error {
	for _, i := range f.Of(Services...) {
		if err := Await(ctx, i.Ready); err != nil {
			return err
		}
	}
	return nil
}

// Metrics scrapes the running process.
func (i *Instance) Metrics(ctx context.Context) (program.Metrics, error) {
	page, err := i.page(ctx, "/metrics")
	if err != nil {
		return nil, err
	}
	return program.ParseMetrics(string(page))
}
