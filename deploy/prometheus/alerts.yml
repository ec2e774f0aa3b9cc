# Alert rules for one Henge cluster, whose scrape jobs have names that begin with "henge".
groups:
  - name: henge-requests
    rules:
      - alert: HengeRequestsFailing
        expr: >-
          sum(rate(henge_gateway_errors_total{reason=~"NOT_ENOUGH_REPLICAS|UNAVAILABLE|OUTCOME_UNKNOWN|TIMEOUT|OVERLOADED|DISK_FULL"}[5m]))
          / sum(rate(henge_gateway_request_duration_seconds_count[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of requests fail through no fault of their callers.
          description: Run `henge status`, and see the dashboard's failures by reason.
      - alert: HengeInternalErrors
        expr: increase(henge_gateway_errors_total{reason=~"INTERNAL|CORRUPT"}[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service_instance_id }} has answered {{ $labels.reason }}."
          description: The logs of the gateway and the storage nodes have the details.
      - alert: HengeRequestsSlow
        expr: >-
          histogram_quantile(0.99, sum by (le, operation) (rate(
          henge_gateway_request_duration_seconds_bucket{operation=~"Get|Put|Update|Delete|dynamodb.(Get|Put|Update|Delete)Item|cql.Execute"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One {{ $labels.operation }} in a hundred takes over half a second."
          description: Open a slow request's trace in Jaeger to see which service holds it up.
      - alert: HengeThrottling
        expr: >-
          sum by (of, units) (henge_metering_pool_throttled)
          > 0.05 * sum by (of, units) (henge_metering_pool_rate)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.of }} needs more {{ $labels.units }} units than it is allowed."
          description: Raise its capacity with `henge capacity set`.
      - alert: HengeCatalogUnavailable
        expr: increase(henge_gateway_errors_total{reason="CATALOG_UNAVAILABLE"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A schema change failed for want of etcd.
          description: Reads and writes go on. Check etcd's members.

  - name: henge-storage
    rules:
      - alert: HengeStorageNodeDown
        expr: max(henge_storage_nodes) - max(henge_storage_nodes_alive) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Storage nodes that are down: {{ $value }}."
          description: Start them again, or give them up with `henge node remove`.
      - alert: HengeDiskFull
        expr: henge_storage_disk_full == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service_instance_id }} refuses writes for lack of space."
          description: Free some space, drop a table, or add nodes.
      - alert: HengeNodeDamaged
        expr: henge_storage_damaged == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service_instance_id }} has a corrupt file, and has not been able to begin again."
          description: Its log says why. Check its disk.
      - alert: HengeDiskSlow
        expr: histogram_quantile(0.99, sum by (le, service_instance_id) (rate(henge_storage_commit_duration_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One sync in a hundred on {{ $labels.service_instance_id }} takes over 100 ms."
          description: Every write waits for a sync. Check the disk, and what else uses it.
      - alert: HengeHintsDropped
        expr: increase(henge_storage_hints_dropped_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service_instance_id }} has no room for the writes that another node misses."
          description: Reads at ONE may be stale until that node is back and repaired. `henge repair run` hurries it.
      - alert: HengeElectionsUnstable
        expr: increase(henge_storage_terms_led_total[5m]) > 2 * henge_storage_leaders + 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service_instance_id }} keeps winning and losing leads."
          description: Look for a slow network, a stalling disk or a starved process.
      - alert: HengeIndexLagging
        expr: max by (table) (henge_storage_index_lag_seconds) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The global indexes of {{ $labels.table }} are behind it."
          description: Strong reads of them wait or fail. Look for a range with no leader.

  - name: henge-services
    rules:
      - alert: HengeInstanceDown
        expr: up{job=~"henge.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
          description: Start it again, or take it out of the scrape configuration.
      - alert: HengeNoGateway
        expr: absent(henge_gateway_admitted_bytes)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gateway is running.
          description: A gateway that has started waits for etcd to list a router.
      - alert: HengeNoPlanner
        expr: absent(henge_router_planning == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No router is elected to place ranges.
          description: Dead nodes are not replaced, and ranges do not split. Check the routers and etcd.
      - alert: HengeRepairStalled
        expr: (sum(increase(henge_repair_passes_total[1h])) == 0 and sum(henge_repair_ranges) > 0) or absent(henge_repair_ranges)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: No range is being repaired.
          description: Tombstones are not purged meanwhile. It needs a repair service, and every replica of a range.
      - alert: HengeReplicasDisagree
        expr: increase(henge_repair_disputes_total[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: The replicas of an ordered range differ, and no majority agrees.
          description: "The log of {{ $labels.service_instance_id }} names the range."
      - alert: HengeMeteringUnreachable
        expr: increase(henge_gateway_usage_failures_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service_instance_id }} cannot report its usage."
          description: It keeps the usage in memory, and throttles at its last rates. Check the metering services.
      - alert: HengeUsageUncounted
        expr: max(henge_metering_reports_waiting) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The usage that stopped gateways left in etcd is not being counted.
          description: A metering service's log says why.
      - alert: HengeCertificateExpiring
        expr: min by (file) (henge_certificate_expiry_time_seconds) - time() < 30 * 24 * 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.file }} expires within 30 days."
          description: Renew it with `henge secrets renew`.
