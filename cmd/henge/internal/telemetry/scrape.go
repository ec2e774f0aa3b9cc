package telemetry

import (
	"crypto/tls"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
)

const scrapeTimeout = 2 * time.Second

// Scrape gathers the henge_* metrics of the processes whose HTTP ports are at these addresses. One
// that does not answer is left out. So are runtime metrics, which no label tells apart. If the ports have
// TLS, secure gives the configuration for each round.
func Scrape(addresses []string, secure func() *tls.Config) prometheus.Gatherer {
	return prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
		// A transport of its own takes no proxy from the environment.
		scheme, transport := "http://", &http.Transport{DisableKeepAlives: true}
		if secure != nil {
			scheme, transport.TLSClientConfig = "https://", secure()
		}
		client := &http.Client{Transport: transport, Timeout: scrapeTimeout}
		results := make(prometheus.Gatherers, len(addresses))
		var scrapes sync.WaitGroup
		for i, address := range addresses {
			scrapes.Go(func() {
				families := scrape(client, scheme+address)
				results[i] = prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) { return families, nil })
			})
		}
		scrapes.Wait()
		return results.Gather()
	})
}

func scrape(client *http.Client, url string) (families []*dto.MetricFamily) {
	response, err := client.Get(url + "/metrics")
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	decoder := expfmt.NewDecoder(response.Body, expfmt.ResponseFormat(response.Header))
	for {
		family := new(dto.MetricFamily)
		if decoder.Decode(family) != nil {
			return families
		}
		if strings.HasPrefix(family.GetName(), "henge_") {
			families = append(families, family)
		}
	}
}
