{{- if gt (int .Values.mainReplicas) (int .Values.storage.replicas) }}
{{- fail "storage.replicas is less than mainReplicas, so the keyspace main would lack nodes" }}
{{- end }}
{{- if and .Values.etcd.external.secret (not .Values.etcd.external.endpoints) }}
{{- fail "etcd.external.secret needs etcd.external.endpoints" }}
{{- end }}
{{- range include "henge.stateful" . | splitList " " }}
{{- $it := dict "root" $ "service" . }}
{{- $own := get $.Values . }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "henge.metadata" $it | nindent 2 }}
spec:
  clusterIP: None
  # etcd's members must find each other to become ready.
  publishNotReadyAddresses: true
  selector:
    {{- include "henge.selector" $it | nindent 4 }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "henge.metadata" $it | nindent 2 }}
spec:
  serviceName: {{ include "henge.name" $it }}
  replicas: {{ $own.replicas }}
  # All start at once, since a majority is needed. An upgrade still takes one at a time, and lets it catch up.
  podManagementPolicy: Parallel
  minReadySeconds: 10
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector:
    matchLabels:
      {{- include "henge.selector" $it | nindent 6 }}
  template:
    {{- include "henge.pod" $it | nindent 4 }}
  volumeClaimTemplates:
    - metadata:
        name: data
        {{- if eq . "etcd" }}
        # Kubernetes refuses a change here, and so an upgrade that would cost etcd its majority.
        annotations: {etcd-replicas: {{ quote $own.replicas }}}
        {{- end }}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $own.volume.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ $own.volume.size }}}
{{- end }}
