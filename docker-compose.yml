# The whole cluster on one machine. See docs/deployment.md.
#
#   (umask 077; deploy/new-env > .env)
#   docker compose up --build --detach --wait
name: stratamem

# Each process is given only the secrets of the servers that it uses.
x-database: &database
  STRATAMEM_CLUSTER__DATABASE_URL: postgresql://stratamem:${POSTGRES_PASSWORD:?write .env with deploy/new-env}@postgres:5432/stratamem
  STRATAMEM_CLUSTER__DATABASE_CONNECTIONS: "10"
x-redis: &redis
  STRATAMEM_CLUSTER__REDIS_URL: redis://:${REDIS_PASSWORD:?write .env with deploy/new-env}@redis:6379/0
x-search: &search
  STRATAMEM_CLUSTER__SEARCH_URL: http://search:9200
  STRATAMEM_CLUSTER__SEARCH_USERNAME: elastic
  STRATAMEM_CLUSTER__SEARCH_PASSWORD: ${SEARCH_PASSWORD:?write .env with deploy/new-env}
  STRATAMEM_CLUSTER__SEARCH_REPLICAS: "0"
x-shards: &shards
  STRATAMEM_CLUSTER__SHARD_URLS: dns+http://shard:8000
  STRATAMEM_CLUSTER__SHARD_TOKEN: ${SHARD_TOKEN:?write .env with deploy/new-env}

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-confined: &confined
  <<: *service
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]

x-stratamem: &stratamem
  <<: *confined
  image: stratamem:0.1.0
  # `migrate` builds the image. It is in no registry, where the name could be a stranger's.
  pull_policy: never
  init: true

x-process: &process
  <<: *stratamem
  environment:
    <<: [*database, *redis, *search, *shards]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  stop_grace_period: 60s
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as http; http.urlopen('http://127.0.0.1:8000/readyz', timeout=4)"]
    interval: 10s
    timeout: 5s
    start_period: 2m

# Only these call an LLM, so only they are given its settings and its key. See docs/llm.md.
x-distiller: &distiller
  <<: *process
  env_file: [{path: llm.env, required: false}]

services:
  gateway:
    <<: *confined
    image: nginxinc/nginx-unprivileged:1.30-alpine
    ports: ["127.0.0.1:${API_PORT:-8000}:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    depends_on:
      ingest: {condition: service_healthy}
      recall: {condition: service_healthy}
    stop_grace_period: 40s
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]
      interval: 10s
      timeout: 5s

  migrate:
    <<: *stratamem
    build: .
    pull_policy: build
    command: cluster migrate
    restart: "no"
    environment:
      <<: [*database, *search]
    depends_on:
      postgres: {condition: service_healthy}
      search: {condition: service_healthy}

  ingest:
    <<: *process
    command: cluster ingest --host 0.0.0.0 --port 8000
    environment:
      <<: [*database, *redis]

  recall:
    <<: *process
    command: cluster recall --host 0.0.0.0 --port 8000

  shard:
    <<: *process
    command: cluster shard --host 0.0.0.0 --port 8000
    environment:
      <<: [*database, *shards]
      STRATAMEM_RECALL__CACHE_MEGABYTES: "512"
    deploy:
      replicas: 2

  # Four pools, so that slow model calls never hold up indexing, and imports never hold up small writes.
  worker-index:
    <<: *process
    command: cluster worker --stages index,search,purge --only quick --concurrency 2 --host 0.0.0.0 --port 8000

  worker-distil:
    <<: *distiller
    command: >-
      cluster worker --stages extract,reconcile,consolidate,profile --only quick --concurrency 2
      --host 0.0.0.0 --port 8000

  worker-bulk-index:
    <<: *process
    command: cluster worker --stages index,search,purge --only bulk --concurrency 1 --host 0.0.0.0 --port 8000

  worker-bulk-distil:
    <<: *distiller
    command: >-
      cluster worker --stages extract,reconcile,consolidate,profile --only bulk --concurrency 1
      --host 0.0.0.0 --port 8000

  schedule:
    <<: *process
    command: cluster schedule --host 0.0.0.0 --port 8000

  postgres:
    <<: *service
    image: postgres:18
    command: postgres -c max_connections=300
    environment:
      POSTGRES_USER: stratamem
      POSTGRES_DB: stratamem
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?write .env with deploy/new-env}
    shm_size: 256m
    volumes: ["postgres:/var/lib/postgresql"]
    stop_grace_period: 60s
    healthcheck:
      # Over TCP, since the temporary server that creates the database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, stratamem]
      interval: 5s
      timeout: 5s
      start_period: 1m

  # Nothing is saved: the sweep queues again whatever a restart loses.
  redis:
    <<: *confined
    image: redis:8
    user: redis
    command: [sh, -c, 'exec redis-server --save "" --requirepass "$$REDISCLI_AUTH"']
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?write .env with deploy/new-env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 5s

  search:
    <<: *service
    image: docker.elastic.co/elasticsearch/elasticsearch:9.4.4
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${SEARCH_PASSWORD:?write .env with deploy/new-env}
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["search:/usr/share/elasticsearch/data"]
    stop_grace_period: 60s
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fs -u "elastic:$$ELASTIC_PASSWORD" "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=4s"
      interval: 10s
      timeout: 5s
      start_period: 3m

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.13.2
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./grafana/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s
      timeout: 5s
      start_period: 1m

  grafana:
    <<: *service
    image: grafana/grafana:13.1.3
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?write .env with deploy/new-env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/recall-quality.json
    volumes:
      - ./grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      timeout: 5s
      start_period: 2m

volumes:
  postgres:
  search:
  prometheus:
  grafana:
