{{/* The pod of every workload. It takes (dict "root" $ "service" NAME). */}}
{{- define "henge.pod" -}}
{{- $values := .root.Values -}}
{{- $own := get $values .service -}}
{{- $stateful := hasKey $own "volume" -}}
{{- $scheme := ternary "HTTP" "HTTPS" $values.insecure -}}
metadata:
  labels:
    {{- include "henge.selector" . | nindent 4 }}
  {{- with $own.podAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  # A service drains for up to 10 s, after the sleep that a gateway has.
  terminationGracePeriodSeconds: 30
  automountServiceAccountToken: false
  # A Service named henge would otherwise fill the environment with HENGE_ variables.
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- with pick $own "nodeSelector" "tolerations" "affinity" "serviceAccountName" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: {{ ternary "DoNotSchedule" "ScheduleAnyway" $stateful }}
      nodeTaintsPolicy: Honor
      labelSelector:
        matchLabels:
          {{- include "henge.selector" . | nindent 10 }}
    - topologyKey: topology.kubernetes.io/zone
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "henge.selector" . | nindent 10 }}
  containers:
    - name: {{ .service }}
      image: {{ print $values.image.repository ":" ($values.image.tag | default .root.Chart.AppVersion) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args:
        {{- include "henge.args" . | nindent 8 }}
      env:
        {{- include "henge.env" . | nindent 8 }}
      {{- with pick $own "envFrom" "resources" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      ports:
        {{- include "henge.ports" . | nindent 8 }}
      # /healthz answers from the start, so a long recovery needs no startup probe.
      livenessProbe:
        httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
        periodSeconds: 2
        timeoutSeconds: 2
      {{- if eq .service "gateway" }}
      # It serves on until the Service has stopped sending it connections.
      lifecycle:
        preStop:
          sleep: {seconds: 5}
      {{- end }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- if $stateful }}
        - {name: data, mountPath: /data}
        {{- end }}
        {{- if not $values.insecure }}
        - {name: secrets, mountPath: /secrets, readOnly: true}
        {{- end }}
        {{- if $values.etcd.external.secret }}
        - {name: etcd-client, mountPath: /etcd-client, readOnly: true}
        {{- end }}
        {{- with $own.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - {name: tmp, emptyDir: {}}
    {{- if not $values.insecure }}
    # The files belong to root and to fsGroup. 288 is the mode 0440.
    - name: secrets
      secret:
        secretName: {{ quote $values.secret }}
        defaultMode: 288
        items:
          {{- include "henge.secretFiles" . | trim | nindent 10 }}
    {{- end }}
    {{- with $values.etcd.external.secret }}
    - name: etcd-client
      secret: {secretName: {{ quote . }}, defaultMode: 288}
    {{- end }}
    {{- with $own.volumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
