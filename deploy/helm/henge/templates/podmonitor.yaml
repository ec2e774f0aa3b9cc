{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "henge.metadata" (dict "root" $ "service" "metrics") | nindent 2 }}
    {{- with .Values.podMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: henge
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  podMetricsEndpoints:
    - port: http
      {{- if not .Values.insecure }}
      scheme: https
      authorization:
        credentials: {name: {{ quote .Values.secret }}, key: metrics.token}
      tlsConfig:
        serverName: henge-cluster
        ca:
          secret: {name: {{ quote .Values.secret }}, key: ca.crt}
      {{- end }}
{{- end }}
