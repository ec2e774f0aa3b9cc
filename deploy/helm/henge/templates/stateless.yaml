{{- range include "henge.stateless" . | splitList " " }}
{{- $it := dict "root" $ "service" . }}
{{- $own := get $.Values . }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "henge.metadata" $it | nindent 2 }}
spec:
  {{- if not $own.autoscaling.enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "henge.selector" $it | nindent 6 }}
  template:
    {{- include "henge.pod" $it | nindent 4 }}
{{- if $own.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "henge.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "henge.name" $it }}}
  minReplicas: {{ $own.replicas }}
  maxReplicas: {{ max $own.replicas $own.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $own.autoscaling.cpuPercent }}}
{{- end }}
{{- end }}
