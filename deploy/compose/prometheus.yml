global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [/etc/prometheus/alerts.yml]

scrape_configs:
  # Compose's DNS gives a service's name an address for each replica.
  - job_name: henge
    dns_sd_configs:
      - {names: [gateway], port: 7401, type: A, refresh_interval: 5s}
      - {names: [router], port: 7411, type: A, refresh_interval: 5s}
      - {names: [etcd], port: 7421, type: A, refresh_interval: 5s}
      - {names: [repair], port: 7431, type: A, refresh_interval: 5s}
      - {names: [metering], port: 7441, type: A, refresh_interval: 5s}
      - {names: [storage], port: 7501, type: A, refresh_interval: 5s}
