# For docker-compose.yml. The chart's ServiceMonitor gives its targets the same two labels.
global:
  scrape_interval: 2s
  evaluation_interval: 2s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: symbio
    # A service's name has an address for each replica.
    dns_sd_configs:
      - names: [coordinator, detector, segmenter, encoder, classifier]
        type: A
        port: 9090
        refresh_interval: 5s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: component
