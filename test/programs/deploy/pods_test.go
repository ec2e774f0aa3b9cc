//go:build programs

package deploy

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

// object has the fields that matter here, of every kind.
type object struct {
	Kind     string
	Metadata metadata
	Spec     struct {
		Replicas, MinReplicas    int
		ServiceName              string
		PublishNotReadyAddresses bool
		Selector                 map[string]any
		ScaleTargetRef           struct{ Kind, Name string }
		Ports                    []struct{ TargetPort string }
		VolumeClaimTemplates     []struct{ Metadata metadata }
		Template                 struct {
			Metadata struct{ Labels map[string]any }
			Spec     podSpec
		}
	}
}

type metadata struct {
	Name        string
	Annotations map[string]string
}

type podSpec struct {
	SecurityContext struct{ RunAsNonRoot bool }
	Containers      []struct {
		Args []string
		Env  []struct {
			Name, Value string
			ValueFrom   struct{ FieldRef struct{ FieldPath string } }
		}
		Ports []struct {
			Name          string
			ContainerPort int
		}
		LivenessProbe, ReadinessProbe probe
		VolumeMounts                  []struct{ Name, MountPath string }
	}
	Volumes []struct {
		Name   string
		Secret *secretVolume
	}
}

type probe struct {
	HTTPGet struct{ Path, Port, Scheme string }
}

type secretVolume struct {
	SecretName  string
	DefaultMode os.FileMode
	Items       []struct{ Key, Path string }
}

// release does Kubernetes's part. Each secret is a directory, and each claim one that outlasts its pod.
type release struct {
	t       *testing.T
	network *network
	objects map[string]object
	secrets map[string]string
	claims  string
	pods    map[string]*pod
}

type pod struct {
	container
	workload object
}

func (r *release) replicas(workload object) int {
	if scaler, ok := r.objects["HorizontalPodAutoscaler/"+workload.Metadata.Name]; ok {
		require.Zero(r.t, workload.Spec.Replicas, "an upgrade would undo the autoscaler's work")
		return scaler.Spec.MinReplicas
	}
	return workload.Spec.Replicas
}

// apply starts the pods that are missing, all at once, and waits until every one is ready.
func (r *release) apply() {
	var missing []string
	for _, workload := range r.objects {
		if workload.Kind != "Deployment" && workload.Kind != "StatefulSet" {
			continue
		}
		for ordinal := range r.replicas(workload) {
			name := fmt.Sprint(workload.Metadata.Name, "-", ordinal)
			if r.pods[name] != nil {
				continue
			}
			host := name
			if r.objects["Service/"+workload.Spec.ServiceName].Spec.PublishNotReadyAddresses {
				host += "." + workload.Spec.ServiceName
			}
			r.pods[name] = &pod{container{network: r.network, address: r.network.join(host)}, workload}
			missing = append(missing, name)
		}
	}
	for _, name := range missing {
		r.start(name)
	}
	for name := range r.pods {
		r.awaitReady(name)
	}
}

func (r *release) start(name string) {
	p := r.pods[name]
	spec := p.workload.Spec.Template.Spec
	volumes := map[string]string{}
	for _, volume := range spec.Volumes {
		if volumes[volume.Name] = r.t.TempDir(); volume.Secret != nil {
			r.project(*volume.Secret, volumes[volume.Name])
		}
	}
	for _, claim := range p.workload.Spec.VolumeClaimTemplates {
		volumes[claim.Metadata.Name] = filepath.Join(r.claims, claim.Metadata.Name+"-"+name)
		require.NoError(r.t, os.MkdirAll(filepath.Join(volumes[claim.Metadata.Name], "lost+found"), 0o700))
	}
	require.Len(r.t, spec.Containers, 1)
	p.mounts = map[string]string{}
	for _, mount := range spec.Containers[0].VolumeMounts {
		require.Contains(r.t, volumes, mount.Name)
		p.mounts[mount.MountPath] = volumes[mount.Name]
	}

	fields := map[string]string{"metadata.name": name, "status.podIP": p.address}
	env, args := map[string]string{}, slices.Clone(spec.Containers[0].Args)
	for _, variable := range spec.Containers[0].Env {
		env[variable.Name] = variable.Value + fields[variable.ValueFrom.FieldRef.FieldPath]
		for i, arg := range args {
			args[i] = strings.ReplaceAll(arg, "$("+variable.Name+")", env[variable.Name])
		}
	}
	p.start(program.Henge(r.t), env, args)
}

// project lays a secret out as the kubelet does: links, through one more link, to files that cannot be written.
func (r *release) project(volume secretVolume, dir string) {
	require.Contains(r.t, r.secrets, volume.SecretName)
	source, keys := r.secrets[volume.SecretName], map[string]string{}
	for _, item := range volume.Items {
		keys[item.Path] = item.Key
	}
	if len(keys) == 0 {
		files, err := os.ReadDir(source)
		require.NoError(r.t, err)
		for _, file := range files {
			keys[file.Name()] = file.Name()
		}
	}
	require.NoError(r.t, os.Mkdir(filepath.Join(dir, "..version"), 0o755))
	require.NoError(r.t, os.Symlink("..version", filepath.Join(dir, "..data")))
	for path, key := range keys {
		require.NoError(r.t, os.WriteFile(filepath.Join(dir, "..version", path), read(r.t, source, key), volume.DefaultMode))
		require.NoError(r.t, os.Symlink(filepath.Join("..data", path), filepath.Join(dir, path)))
	}
}

// port returns the address of one that the pod names.
func (p *pod) port(name string) string {
	for _, port := range p.workload.Spec.Template.Spec.Containers[0].Ports {
		if port.Name == name {
			return fmt.Sprint(p.address, ":", port.ContainerPort)
		}
	}
	require.Fail(p.network.t, "no port is named "+name)
	return ""
}

func (r *release) awaitReady(name string) {
	p := r.pods[name]
	spec := p.workload.Spec.Template.Spec.Containers[0]
	for _, probe := range []probe{spec.LivenessProbe, spec.ReadinessProbe} {
		url := strings.ToLower(probe.HTTPGet.Scheme) + "://" + p.port(probe.HTTPGet.Port) + probe.HTTPGet.Path
		// The kubelet checks no certificate.
		p.await(name+" answers "+url, func() bool { return status(url, &tls.Config{InsecureSkipVerify: true}) == http.StatusOK })
	}
}
