global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: outrider
    # Compose gives each name an address for every container that has it.
    dns_sd_configs:
      - names: [gateway, dispatcher, redelivery, commands]
        type: A
        port: 9750
        refresh_interval: 15s
