{{- range print (include "henge.stateless" .) " " (include "henge.stateful" .) | splitList " " }}
{{- $it := dict "root" $ "service" . }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "henge.metadata" $it | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "henge.selector" $it | nindent 6 }}
{{- end }}
