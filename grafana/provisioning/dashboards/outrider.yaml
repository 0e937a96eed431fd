apiVersion: 1
providers:
  - name: Outrider
    folder: Outrider
    type: file
    options:
      path: /etc/grafana/dashboards
