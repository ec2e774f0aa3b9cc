# A cluster on one machine, without TLS, and so published on loopback alone. See docs/deployment.md.
name: henge

x-henge: &henge
  image: henge:dev
  pull_policy: never
  restart: unless-stopped
  # A service drains for up to 10 s.
  stop_grace_period: 20s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
    OTEL_TRACES_SAMPLER: parentbased_traceidratio
    OTEL_TRACES_SAMPLER_ARG: ${TRACE_RATIO:-0.01}
  depends_on:
    etcd: {condition: service_healthy}

x-health: &health
  interval: 5s
  timeout: 10s
  start_period: 2m
  start_interval: 1s

services:
  etcd:
    <<: *henge
    # The other services use the image that this one builds.
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [etcd, --host=0.0.0.0, --insecure, --dir=/data/etcd]
    volumes: ["etcd:/data"]
    healthcheck: {<<: *health, test: [CMD, henge, probe, "127.0.0.1:7421"]}
    depends_on: {}

  router:
    <<: *henge
    scale: ${ROUTER_SCALE:-1}
    command: [router, --host=0.0.0.0, --insecure, "--etcd=etcd:7420", --name=auto, --advertise=auto, --create-main=3]
    healthcheck: {<<: *health, test: [CMD, henge, probe, "127.0.0.1:7411"]}

  # Replicas share their volume. Each locks a directory of its own there, and is named after it.
  storage:
    <<: *henge
    scale: ${STORAGE_SCALE:-3}
    command: [storage, --host=0.0.0.0, --insecure, "--etcd=etcd:7420", --dirs=/data, --advertise=auto]
    volumes: ["storage:/data"]
    healthcheck: {<<: *health, test: [CMD, henge, probe, "127.0.0.1:7501"]}

  repair:
    <<: *henge
    scale: ${REPAIR_SCALE:-1}
    command: [repair, --host=0.0.0.0, --insecure, "--etcd=etcd:7420", --name=auto, --advertise=auto]
    healthcheck: {<<: *health, test: [CMD, henge, probe, "127.0.0.1:7431"]}

  metering:
    <<: *henge
    scale: ${METERING_SCALE:-1}
    command: [metering, --host=0.0.0.0, --insecure, "--etcd=etcd:7420", --name=auto, --advertise=auto]
    healthcheck: {<<: *health, test: [CMD, henge, probe, "127.0.0.1:7441"]}
    # So that it stops first, and can still write its ledger.
    depends_on:
      router: {condition: service_started}
      storage: {condition: service_started}

  gateway:
    <<: *henge
    scale: ${GATEWAY_SCALE:-1}
    command:
      - gateway
      - --host=0.0.0.0
      - --insecure
      - --etcd=etcd:7420
      - --name=auto
      - --dynamodb-hosts=gateway,proxy
      # These two are as the host sees them. To CQL's drivers, the gateways are one node.
      - --cql-advertise=127.0.0.1
      - --jaeger-url=http://127.0.0.1:16686
    healthcheck: {<<: *health, test: [CMD, henge, probe, "127.0.0.1:7401"]}
    depends_on:
      metering: {condition: service_started}

  # Only one container can have a port of the host, so this one has them for all the gateways.
  proxy:
    image: haproxy:3.2-alpine
    restart: unless-stopped
    volumes: ["./compose/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    ports: ["127.0.0.1:7400:7400", "127.0.0.1:7401:7401", "127.0.0.1:8000:8000", "127.0.0.1:9042:9042"]
    healthcheck: {<<: *health, test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7401/readyz"]}
    # Its usual stop would wait for every idle client to hang up.
    stop_signal: SIGTERM

  jaeger:
    image: jaegertracing/jaeger:2.12.0
    restart: unless-stopped
    ports: ["127.0.0.1:16686:16686"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus, "--web.listen-address=0.0.0.0:9090"]
    volumes:
      - ./compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

volumes:
  etcd:
  storage:
  prometheus:
