# The five services with the model of 200 birds, Prometheus and Grafana: docs/deployment.md.
# Nothing here authenticates, so every port is published on loopback alone.
name: symbio

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *confined
  image: symbio:local
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 25s # Past the 2 s of draining and the 20 s for calls in flight.
  depends_on:
    model: {condition: service_completed_successfully}
  networks: [fleet]
  volumes: ["models:/models:ro"]
  environment:
    SYMBIO_MODELS: /models
    SYMBIO_LISTEN: 0.0.0.0:50051
    SYMBIO_ADMIN: 0.0.0.0:9090
    SYMBIO_ALLOW_UNAUTHENTICATED: "true"
  healthcheck:
    test: [CMD, symbio-ready, "9090"]
    interval: 5s
    start_period: 30s

services:
  # Builds the image, fills the volume on the first start, and exits.
  model:
    <<: *confined
    image: symbio:local
    pull_policy: build
    build: {context: ., dockerfile: deploy/Dockerfile}
    init: true
    command: [symbio-first-model, /models]
    networks: [fleet]
    volumes: ["models:/models"]

  coordinator:
    <<: *service
    command:
      - symbio-coordinator
      - --http=0.0.0.0:8080
      - --detector=detector:50051
      - --segmenter=segmenter:50051
      - --encoder=encoder:50051
      - --classifier=classifier:50051
    networks: [fleet, published]
    ports: ["127.0.0.1:${API_PORT:-50051}:50051", "127.0.0.1:${HTTP_PORT:-50080}:8080"]

  detector:
    <<: *service
    command: [symbio-detector]

  segmenter:
    <<: *service
    command: [symbio-segmenter]

  encoder:
    <<: *service
    command: [symbio-encoder]

  classifier:
    <<: *service
    command: [symbio-classifier]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=2d
    networks: [fleet, published]
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./deploy/monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - metrics:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      # Anyone may look, and there is no account to log in to.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/symbio.json
    networks: [published]
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    tmpfs: ["/tmp:mode=1777", "/var/lib/grafana:mode=1777"]
    volumes:
      - ./deploy/monitoring/grafana:/etc/grafana/provisioning:ro
      - ./deploy/monitoring/dashboard.json:/etc/grafana/dashboards/symbio.json:ro

networks:
  fleet: {internal: true}
  published: {}

volumes:
  metrics: {}
  models: {}
