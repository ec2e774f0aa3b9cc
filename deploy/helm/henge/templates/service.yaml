{{- $it := dict "root" $ "service" "gateway" }}
{{- if and .Values.insecure (ne .Values.gateway.service.type "ClusterIP") }}
{{- fail "with insecure, gateway.service.type must be ClusterIP: anyone outside could read and change the data" }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  {{- include "henge.metadata" $it | nindent 2 }}
  {{- with .Values.gateway.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.gateway.service.type }}
  selector:
    {{- include "henge.selector" $it | nindent 4 }}
  ports:
    - {name: grpc, port: 7400, targetPort: grpc}
    - {name: console, port: 7401, targetPort: http}
    - {name: dynamodb, port: 8000, targetPort: dynamodb}
    - {name: cql, port: 9042, targetPort: cql}
---
# Its name has each ready gateway's address, for clients that balance requests themselves.
apiVersion: v1
kind: Service
metadata:
  {{- include "henge.metadata" (dict "root" $ "service" "gateways") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "henge.selector" $it | nindent 4 }}
  ports:
    - {name: grpc, port: 7400, targetPort: grpc}
