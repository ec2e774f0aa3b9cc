# The choices that the defaults do not make.
insecure: true
mainReplicas: 1
logFormat: text
image: {repository: example/henge, tag: v1, pullSecrets: [pull]}
tracing: {endpoint: "http://jaeger:4318", ratio: 1, jaegerURL: "http://127.0.0.1:16686"}
etcd:
  external: {endpoints: ["http://etcd.example:7420"]}
gateway:
  replicas: 1
  autoscaling: {enabled: false}
  service: {annotations: {note: internal}}
  backups: /backups
  args: [--read-cache-mb=8]
  env: [{name: AWS_REGION, value: us-east-1}]
  envFrom: [{secretRef: {name: s3-keys, optional: true}}]
  volumes: [{name: backups, persistentVolumeClaim: {claimName: backups}}]
  volumeMounts: [{name: backups, mountPath: /backups}]
  serviceAccountName: backups
router: {replicas: 1, podAnnotations: {note: one}}
metering: {replicas: 1}
storage:
  replicas: 1
  volume: {size: 1Gi, storageClass: fast}
  nodeSelector: {disk: fast}
  tolerations: [{key: database, operator: Exists}]
