{{/* What a service is started with. Each takes (dict "root" $ "service" NAME). */}}

{{- define "henge.args" -}}
{{- $values := .root.Values -}}
- {{ .service }}
- --host=0.0.0.0
- --name=$(POD_NAME)
- --log-level={{ $values.logLevel }}
- --log-format={{ $values.logFormat }}
{{- if $values.insecure }}
- --insecure
{{- end }}

{{- if eq .service "etcd" }}
- --members={{ include "henge.etcd" .root }}
- --advertise=$(POD_NAME).{{ include "henge.name" . }}
{{- else }}
- {{ print "--etcd=" (include "henge.etcd" .root) | quote }}
{{- if $values.etcd.external.secret }}
- --etcd-ca=/etcd-client/ca.crt
- --etcd-cert=/etcd-client/tls.crt
- --etcd-key=/etcd-client/tls.key
{{- end }}
{{- end }}

{{- if has .service (list "router" "storage" "repair" "metering") }}
- --advertise=$(POD_IP)
{{- end }}

{{- /* Below the top of the volume, which may have a lost+found. */}}
{{- if has .service (list "storage" "etcd") }}
- --dir=/data/{{ .service }}
{{- end }}

{{- if eq .service "router" }}
- --create-main={{ $values.mainReplicas }}
{{- end }}

{{- if eq .service "gateway" }}
{{- $name := include "henge.name" . }}
{{- $long := print $name "." .root.Release.Namespace }}
{{- $hosts := list $name $long (print $long ".svc") (print $long ".svc.cluster.local") | join "," }}
- --cql-advertise=$(POD_IP)
- --dynamodb-hosts={{ $hosts }}
- --console-hosts={{ $hosts }}
{{- with $values.tracing.jaegerURL }}
- {{ print "--jaeger-url=" . | quote }}
{{- end }}
{{- with $values.gateway.backups }}
- {{ print "--backups=" . | quote }}
{{- end }}
{{- end }}

{{- range (get $values .service).args }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- define "henge.env" -}}
{{- $values := .root.Values -}}
- {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
- {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
- {name: HENGE_SECRETS, value: {{ ternary "none" "/secrets" $values.insecure }}}
{{- with $values.tracing.endpoint }}
- {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote . }}}
- {name: OTEL_TRACES_SAMPLER, value: parentbased_traceidratio}
- {name: OTEL_TRACES_SAMPLER_ARG, value: {{ quote $values.tracing.ratio }}}
{{- end }}
{{- with (get $values .service).env }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* A pod gets only the files that its service needs, and never ca.key or admin.env. */}}
{{- define "henge.secretFiles" -}}
{{- $own := dict "gateway" (list "door.crt" "door.key" "founder.json") "storage" (list "master.key") -}}
{{- range concat (list "ca.crt" "service.crt" "service.key" "cluster.key" "metrics.token") (get $own .service | default list) }}
- {key: {{ . }}, path: {{ . }}}
{{- end }}
{{- end }}

{{- define "henge.ports" -}}
{{- $port := get (dict "gateway" 7400 "router" 7410 "etcd" 7420 "repair" 7430 "metering" 7440 "storage" 7500) .service -}}
- {name: grpc, containerPort: {{ $port }}}
- {name: http, containerPort: {{ add $port 1 }}}
{{- if eq .service "gateway" }}
- {name: dynamodb, containerPort: 8000}
- {name: cql, containerPort: 9042}
{{- else if eq .service "storage" }}
- {name: gossip, containerPort: 7502}
- {name: gossip-udp, containerPort: 7502, protocol: UDP}
{{- else if eq .service "etcd" }}
- {name: peers, containerPort: 7422}
- {name: empty, containerPort: 7423}
{{- end }}
{{- end }}
