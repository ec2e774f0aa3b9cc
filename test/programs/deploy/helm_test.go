//go:build programs

package deploy

import (
	"crypto/tls"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/hengedb/henge/pkg/secrets"
	"github.com/hengedb/henge/test/program"
)

const chart = "deploy/helm/henge"

// renderChart returns the objects by "Kind/name".
func renderChart(t *testing.T, flags ...string) map[string]object {
	output(t, tool(t, "helm", append([]string{"lint", "--strict", chart}, flags...)...))
	objects := map[string]object{}
	for _, o := range parse[object](t, "kubernetes", output(t, tool(t, "helm", append([]string{"template", "henge", chart}, flags...)...))) {
		objects[o.Kind+"/"+o.Metadata.Name] = o
	}
	return objects
}

func newRelease(t *testing.T) *release {
	return &release{t: t, network: newNetwork(t), secrets: map[string]string{}, claims: t.TempDir(), pods: map[string]*pod{}}
}

func initSecrets(t *testing.T) secrets.Dir {
	dir := filepath.Join(t.TempDir(), "secrets")
	output(t, tool(t, program.Henge(t), "init", "--secrets", dir, "--hosts", "henge-gateway.default.svc"))
	return secrets.Dir(dir)
}

func TestChartHasAWorkloadAndABudgetForEachService(t *testing.T) {
	objects := renderChart(t)
	for _, service := range hengeServices {
		name, kind := "henge-"+service, "StatefulSet"
		if service != "storage" && service != "etcd" {
			kind = "Deployment"
			target := objects["HorizontalPodAutoscaler/"+name].Spec.ScaleTargetRef
			require.Equal(t, kind+"/"+name, target.Kind+"/"+target.Name)
		}
		require.Contains(t, objects, kind+"/"+name)
		pod := objects[kind+"/"+name].Spec.Template
		require.True(t, pod.Spec.SecurityContext.RunAsNonRoot, name)
		for _, selecting := range []string{kind, "PodDisruptionBudget"} {
			require.Equal(t, pod.Metadata.Labels, objects[selecting+"/"+name].Spec.Selector["matchLabels"], name)
		}
		if service, ok := objects["Service/"+name]; ok {
			require.Equal(t, pod.Metadata.Labels, service.Spec.Selector, name)
		}
	}
	require.Equal(t, objects["Service/henge-gateway"].Spec.Selector, objects["Service/henge-gateways"].Spec.Selector)
	require.Equal(t, "3", objects["StatefulSet/henge-etcd"].Spec.VolumeClaimTemplates[0].Metadata.Annotations["etcd-replicas"], "which Kubernetes keeps from changing")
}

func TestChartRefusesValuesThatCannotWorkOrAreUnsafe(t *testing.T) {
	for values, want := range map[string]string{
		"gateway.replica=3":  "replica",
		"etcd.replicas=2":    "must be one of",
		"storage.replicas=2": "less than mainReplicas",
		"insecure=true,gateway.service.type=LoadBalancer": "must be ClusterIP",
	} {
		printed, err := tool(t, "helm", "template", chart, "--set", values).CombinedOutput()
		require.Error(t, err, values)
		require.Contains(t, string(printed), want)
	}
}

func TestChartRunsScalesAndOutlastsALostVolume(t *testing.T) {
	r, dir := newRelease(t), initSecrets(t)
	r.secrets["henge-secrets"], r.objects = string(dir), renderChart(t)
	r.apply()
	gateway := r.pods["henge-gateway-1"]
	u := user{t, []string{"HENGE_SECRETS=" + string(dir), "HENGE_ADDR=" + gateway.port("grpc")}}
	u.write()
	checkSecured(t, r, dir)

	r.objects = renderChart(t, "--set", "storage.replicas=4")
	r.apply()
	u.awaitNodes("henge-storage-0", "henge-storage-1", "henge-storage-2", "henge-storage-3")

	// Once another member is down too, a change of schema needs the one that came back empty.
	r.pods["henge-etcd-0"].Kill()
	require.NoError(t, os.RemoveAll(filepath.Join(r.claims, "data-henge-etcd-0")))
	r.start("henge-etcd-0")
	r.awaitReady("henge-etcd-0")
	r.pods["henge-etcd-1"].Terminate()
	u.must("table", "create", "ditches", "name:text", "--key", "name")
	r.start("henge-etcd-1")
	r.awaitReady("henge-etcd-1")

	// A new pod has its claim, and another address.
	r.pods["henge-storage-0"].Terminate()
	delete(r.pods, "henge-storage-0")
	r.network.forget("henge-storage-0.henge-storage")
	r.apply()
	addresses := u.awaitNodes("henge-storage-0", "henge-storage-1", "henge-storage-2", "henge-storage-3")
	require.Equal(t, r.pods["henge-storage-0"].address, addresses["henge-storage-0"])
	u.read()
}

func checkSecured(t *testing.T, r *release, dir secrets.Dir) {
	trusted, err := secrets.ReadAuthorities(dir.Path(secrets.CAFile))
	require.NoError(t, err)
	gateway := r.pods["henge-gateway-0"]
	for _, port := range r.objects["Service/henge-gateway"].Spec.Ports {
		conn, err := tls.Dial("tcp", gateway.port(port.TargetPort), &tls.Config{RootCAs: trusted, ServerName: "henge-gateway.default.svc", NextProtos: []string{"h2", "http/1.1"}})
		require.NoError(t, err, port.TargetPort)
		conn.Close()
	}
	require.Equal(t, http.StatusOK, status("https://"+gateway.port("http")+"/", &tls.Config{RootCAs: trusted, ServerName: secrets.ClusterName}), "the console")
	stranger := program.Start(t, nil, "get", "stones", "name=Heel", "--addr", gateway.port("grpc"), "--secrets", gateway.mounts["/secrets"])
	require.Equal(t, 1, stranger.Wait())
	require.Contains(t, stranger.Output(), "token")

	for name, p := range r.pods {
		require.NoFileExists(t, filepath.Join(p.mounts["/secrets"], secrets.CAKeyFile), name)
		require.NoFileExists(t, filepath.Join(p.mounts["/secrets"], secrets.AdminFile), name)
		require.NotContains(t, p.Output(), "can read the secrets", name)
	}

	for pair, want := range map[string]int{"service": http.StatusOK, "door": 0} {
		shown, err := secrets.ReadPair(dir.Path(pair+".crt"), dir.Path(pair+".key"))
		require.NoError(t, err)
		peer := &tls.Config{RootCAs: trusted, ServerName: secrets.ClusterName, Certificates: []tls.Certificate{*shown}}
		require.Equal(t, want, status("https://"+r.pods["henge-etcd-0"].port("peers")+"/version", peer), "etcd's port for peers, with the %s certificate", pair)
	}
}

func TestChartRunsWithItsOtherChoices(t *testing.T) {
	r := newRelease(t)
	etcd := r.network.join("etcd.example")
	program.Start(t, nil, "etcd", "--host", etcd).AwaitReady(net.JoinHostPort(etcd, "7421"))
	traced := receiveTraces(t, r.network.join("jaeger"))
	r.objects = renderChart(t, "--values", "test/programs/deploy/testdata/values.yaml")
	require.NotContains(t, r.objects, "StatefulSet/henge-etcd")
	require.NotContains(t, r.objects, "HorizontalPodAutoscaler/henge-gateway")
	r.apply()

	gateway := r.pods["henge-gateway-0"]
	u := user{t, []string{"HENGE_ADDR=" + gateway.port("grpc")}}
	u.write()
	require.Contains(t, u.must("get", "stones", "name=Heel", "--trace"), "http://127.0.0.1:16686/trace/")
	program.Eventually(t, "storage's spans reach the collector", traced.Load)
}

func TestChartMountsTheCertificatesOfAnOutsideEtcd(t *testing.T) {
	objects := renderChart(t, "--set", "etcd.external.endpoints={https://etcd.example:2379},etcd.external.secret=etcd-client")
	pod := objects["Deployment/henge-router"].Spec.Template.Spec
	require.Subset(t, pod.Containers[0].Args, []string{
		"--etcd=https://etcd.example:2379", "--etcd-ca=/etcd-client/ca.crt", "--etcd-cert=/etcd-client/tls.crt", "--etcd-key=/etcd-client/tls.key",
	})
	mounts := pod.Containers[0].VolumeMounts
	require.Equal(t, "/etcd-client", mounts[len(mounts)-1].MountPath)
	require.Equal(t, mounts[len(mounts)-1].Name, pod.Volumes[len(pod.Volumes)-1].Name)
	require.Equal(t, "etcd-client", pod.Volumes[len(pod.Volumes)-1].Secret.SecretName)
}

// Kubernetes's own types do not have this kind.
func TestChartHasAPodMonitorThatLogsIn(t *testing.T) {
	var monitor struct {
		Metadata struct{ Labels map[string]string }
		Spec     struct {
			Endpoints []struct {
				Port, Scheme  string
				Authorization struct{ Credentials struct{ Key string } }
			} `yaml:"podMetricsEndpoints"`
		}
	}
	render := tool(t, "helm", "template", chart, "--set", "podMonitor.enabled=true,podMonitor.labels.release=watch", "--show-only", "templates/podmonitor.yaml")
	require.NoError(t, yaml.Unmarshal(output(t, render), &monitor))
	require.Equal(t, "watch", monitor.Metadata.Labels["release"])
	endpoint := monitor.Spec.Endpoints[0]
	require.Equal(t, []string{"http", "https", secrets.ScrapeTokenFile}, []string{endpoint.Port, endpoint.Scheme, endpoint.Authorization.Credentials.Key})
}
