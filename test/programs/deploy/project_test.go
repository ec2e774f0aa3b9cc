//go:build programs

package deploy

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/hengedb/henge/test/names"
	"github.com/hengedb/henge/test/program"
)

type composeService struct {
	Image         string
	ContainerName string `json:"container_name"`
	Command       []string
	Environment   map[string]string
	Scale         int
	DependsOn     map[string]struct{ Condition string } `json:"depends_on"`
	Healthcheck   struct{ Test []string }
	Volumes       []struct{ Type, Source, Target string }
	Ports         []struct {
		HostIP string `json:"host_ip"`
	}
}

func renderCompose(t *testing.T, env ...string) map[string]composeService {
	cmd := tool(t, "docker-compose", "--file", "deploy/compose.yaml", "--env-file", os.DevNull, "config", "--format", "json")
	cmd.Env = append(env, "HOME="+t.TempDir())
	var rendered struct{ Services map[string]composeService }
	require.NoError(t, json.Unmarshal(output(t, cmd), &rendered))
	return rendered.Services
}

// project does Compose's part. Its volumes outlast its containers.
type project struct {
	t          *testing.T
	network    *network
	services   map[string]composeService
	volumes    string
	containers map[string][]*container
}

// up starts what a service lacks of its replicas, after those that it depends on.
func (p *project) up(name string) {
	service := p.services[name]
	for other, dependency := range service.DependsOn {
		if p.up(other); dependency.Condition == "service_healthy" {
			p.awaitHealth(other)
		}
	}
	for len(p.containers[name]) < max(service.Scale, 1) {
		p.add(name)
	}
}

// add starts one more replica, as --scale does.
func (p *project) add(name string) {
	service := p.services[name]
	c := &container{network: p.network, address: p.network.join(name), mounts: map[string]string{}}
	for _, volume := range service.Volumes {
		if c.mounts[volume.Target] = volume.Source; volume.Type == "volume" {
			require.NotEmpty(p.t, volume.Source, "`down` would lose a volume that has no name")
			c.mounts[volume.Target] = filepath.Join(p.volumes, volume.Source)
			require.NoError(p.t, os.MkdirAll(c.mounts[volume.Target], 0o700))
		}
	}
	switch image, _, _ := strings.Cut(service.Image, ":"); image {
	case "henge":
		c.start(program.Henge(p.t), service.Environment, service.Command)
	case "haproxy":
		const config = "/usr/local/etc/haproxy/haproxy.cfg"
		p.rewrite(c, config, strings.NewReplacer("0.0.0.0", c.address, "parse-resolv-conf", "nameserver test "+names.Serve(p.t, p.network.lookup)).Replace)
		c.start("haproxy", service.Environment, []string{"-db", "-dW", "-f", config})
	case "prom/prometheus":
		p.rewrite(c, "/etc/prometheus/prometheus.yml", func(text string) string { return p.resolveTargets(c.localize(text)) })
		c.start("prometheus", service.Environment, service.Command)
	default:
		require.Fail(p.t, "no program stands for "+service.Image)
	}
	p.containers[name] = append(p.containers[name], c)
}

// rewrite gives a container a changed copy of a file that it mounts.
func (p *project) rewrite(c *container, target string, change func(string) string) {
	changed := change(string(read(p.t, c.mounts[target])))
	c.mounts[target] = filepath.Join(p.t.TempDir(), filepath.Base(target))
	require.NoError(p.t, os.WriteFile(c.mounts[target], []byte(changed), 0o600))
}

// resolveTargets does the DNS discovery for Prometheus, which asks only the machine's own name servers.
func (p *project) resolveTargets(text string) string {
	var config map[string]any
	require.NoError(p.t, yaml.Unmarshal([]byte(text), &config))
	for _, job := range config["scrape_configs"].([]any) {
		job := job.(map[string]any)
		var targets []string
		for _, discovery := range job["dns_sd_configs"].([]any) {
			discovery := discovery.(map[string]any)
			require.ElementsMatch(p.t, []string{"names", "port", "type", "refresh_interval"}, slices.Collect(maps.Keys(discovery)))
			require.Equal(p.t, "A", discovery["type"])
			for _, name := range discovery["names"].([]any) {
				for _, address := range p.network.lookup(name.(string)) {
					targets = append(targets, fmt.Sprint(address, ":", discovery["port"]))
				}
			}
		}
		delete(job, "dns_sd_configs")
		job["static_configs"] = []any{map[string]any{"targets": targets}}
	}
	resolved, err := yaml.Marshal(config)
	require.NoError(p.t, err)
	return string(resolved)
}

func (p *project) healthy(name string, c *container) bool {
	check := strings.Fields(strings.ReplaceAll(strings.Join(p.services[name].Healthcheck.Test, " "), "127.0.0.1", c.address))
	if check[1] == "wget" {
		return status(check[len(check)-1], nil) == http.StatusOK
	}
	require.Equal(p.t, []string{"CMD", "henge"}, check[:2], "the image has no other program")
	probe := tool(p.t, program.Henge(p.t), check[2:]...)
	probe.Dir, probe.Env = p.volumes, []string{}
	return probe.Run() == nil
}

func (p *project) awaitHealth(name string) {
	for _, c := range p.containers[name] {
		c.await(name+" is healthy", func() bool { return p.healthy(name, c) })
	}
}

// down stops a service's replicas. The next ones get new addresses.
func (p *project) down(name string) {
	for _, c := range p.containers[name] {
		c.Terminate()
	}
	delete(p.containers, name)
	p.network.forget(name)
}
