{{/* These take (dict "root" $ "service" NAME). */}}

{{/* It leaves room for the suffixes that Kubernetes gives a StatefulSet's pods and revisions. */}}
{{- define "henge.name" -}}
{{- $release := .root.Release.Name -}}
{{- $name := printf "%s-%s" (ternary $release (print $release "-henge") (contains "henge" $release)) .service -}}
{{- if gt (len $name) 52 }}{{ fail "the release's name is too long for the names of its pods" }}{{ end -}}
{{- $name -}}
{{- end }}

{{- define "henge.selector" -}}
app.kubernetes.io/name: henge
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .service }}
{{- end }}

{{- define "henge.metadata" -}}
name: {{ include "henge.name" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "henge.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  helm.sh/chart: {{ .root.Chart.Name }}-{{ .root.Chart.Version }}
{{- end }}

{{/* The rest take $. */}}

{{- define "henge.etcd" -}}
{{- $members := .Values.etcd.external.endpoints -}}
{{- if not $members -}}
  {{- $name := include "henge.name" (dict "root" . "service" "etcd") -}}
  {{- range until (int .Values.etcd.replicas) -}}
    {{- $members = append $members (printf "%s-%d.%s:7420" $name . $name) -}}
  {{- end -}}
{{- end -}}
{{- join "," $members -}}
{{- end }}

{{- define "henge.stateless" }}gateway router repair metering{{ end }}

{{- define "henge.stateful" }}storage{{ if not .Values.etcd.external.endpoints }} etcd{{ end }}{{ end }}
