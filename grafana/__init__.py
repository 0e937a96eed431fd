"""The source of the dashboards. `make dashboards` writes them to grafana/dashboards/."""
