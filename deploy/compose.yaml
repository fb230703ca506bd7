# Tamiz with Prometheus and Grafana, each published on loopback only.
name: tamiz

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # rotates, which the default driver does not

services:
  tamiz:
    <<: *hardened
    image: tamiz:0.2.0
    build: ..
    environment:
      TAMIZ_API_KEYS: ${TAMIZ_API_KEYS:?set it to one or more keys, separated by commas}
      TAMIZ_MODE: ${TAMIZ_MODE:-accurate}
      TAMIZ_THRESHOLDS: ${TAMIZ_THRESHOLDS:-}
      TAMIZ_TRAITS: ${TAMIZ_TRAITS:-}
    ports: ["127.0.0.1:8080:8080"]
    tmpfs: ["/tmp:size=128m,mode=1777"]
    mem_limit: 2560m  # 400 MB, 900 MB for each worker, /tmp and a margin
    cpus: 2  # also the number of workers
    stop_grace_period: 130s  # the service takes up to 120 s to finish its requests

  prometheus:
    <<: *hardened
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    <<: *hardened
    image: grafana/grafana:12.1.0
    depends_on: [prometheus]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it to a password for Grafana's admin}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tamiz.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    tmpfs: [/tmp]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/tamiz.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/tamiz.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/tamiz.json:ro
      - grafana:/var/lib/grafana

volumes:
  prometheus:
  grafana:
