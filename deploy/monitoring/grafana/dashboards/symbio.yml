apiVersion: 1
providers:
  - name: Symbio
    type: file
    options: {path: /etc/grafana/dashboards}
