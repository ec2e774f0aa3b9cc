package telemetry

import (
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
// that does not answer is left out. So are runtime metrics, which no label tells apart.
func Scrape(addresses []string) prometheus.Gatherer {
	// A transport of its own takes no proxy from the environment.
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: scrapeTimeout}
	return prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
		results := make(prometheus.Gatherers, len(addresses))
		var scrapes sync.WaitGroup
		for i, address := range addresses {
			scrapes.Go(func() {
				families := scrape(client, address)
				results[i] = prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) { return families, nil })
			})
		}
		scrapes.Wait()
		return results.Gather()
	})
}

func scrape(client *http.Client, address string) (families []*dto.MetricFamily) {
	response, err := client.Get("http://" + address + "/metrics")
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
