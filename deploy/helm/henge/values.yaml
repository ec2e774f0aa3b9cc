# docs/deployment.md explains these, and values.schema.json checks them.

# Built from deploy/Dockerfile. An empty tag is the chart's appVersion.
image:
  repository: henge
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The Secret that has the files of `henge init`.
secret: henge-secrets
# Do without it: no TLS, no encryption, and whoever reaches a pod can read and change everything.
insecure: false

# The replicas with which the keyspace main is created. 0 creates none.
mainReplicas: 3

logLevel: info
logFormat: json

tracing:
  # An OTLP collector, such as http://jaeger:4318. Without one there are no traces.
  endpoint: ""
  ratio: 0.01
  # Jaeger's page, as a browser reaches it, for links to traces.
  jaegerURL: ""

# For the Prometheus operator.
podMonitor:
  enabled: false
  labels: {}

# Each of the six below also takes args, env, envFrom, volumes, volumeMounts, nodeSelector, tolerations,
# affinity, podAnnotations and serviceAccountName. With autoscaling, replicas is the least.
gateway:
  replicas: 2
  autoscaling: {enabled: true, maxReplicas: 10, cpuPercent: 70}
  resources:
    requests: {cpu: 500m, memory: 256Mi}
  service:
    type: ClusterIP
    annotations: {}
  # Where DynamoDB's CreateBackup writes: an s3:// URL, or a directory that every gateway mounts.
  backups: ""

router:
  replicas: 2
  autoscaling: {enabled: true, maxReplicas: 10, cpuPercent: 70}
  resources:
    requests: {cpu: 500m, memory: 128Mi}

repair:
  replicas: 1
  autoscaling: {enabled: true, maxReplicas: 3, cpuPercent: 70}
  resources:
    requests: {cpu: 250m, memory: 64Mi}

metering:
  replicas: 2
  autoscaling: {enabled: true, maxReplicas: 3, cpuPercent: 70}
  resources:
    requests: {cpu: 250m, memory: 64Mi}

storage:
  # Decommission a node before you lower this.
  replicas: 3
  volume: {size: 20Gi, storageClass: ""}
  resources:
    requests: {cpu: "1", memory: 1Gi}

etcd:
  # Fixed at the first start.
  replicas: 3
  volume: {size: 2Gi, storageClass: ""}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
  external:
    # URLs of your own etcd's members, which then takes the place of the chart's.
    endpoints: []
    # A Secret with its ca.crt, and a client's tls.crt and tls.key.
    secret: ""
