# PostgreSQL with Readshape's proxy before it. Set POSTGRES_PASSWORD and READSHAPE_TOKEN, and then:
#   docker compose -f deploy/compose.yaml up --build

x-readshape: &readshape
  build: {context: .., dockerfile: deploy/Containerfile}
  environment:
    READSHAPE_SOURCE: postgresql://postgres@db:5432/app
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    READSHAPE_TOKEN: ${READSHAPE_TOKEN:?set READSHAPE_TOKEN}

services:
  db:
    image: postgres:15
    command: [postgres, -c, wal_level=logical, -c, max_slot_wal_keep_size=20GB]
    environment:
      POSTGRES_DB: app
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: ["db:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the image's first, temporary server listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # Run it again after adding tables: docker compose -f deploy/compose.yaml run --rm setup
  setup:
    <<: *readshape
    command: [setup]
    depends_on:
      db: {condition: service_healthy}

  readshape:
    <<: *readshape
    command: [serve, "--proxy=0.0.0.0:6432", "--proxy-allow=10.0.0.0/8,172.16.0.0/12,192.168.0.0/16"]
    depends_on:
      setup: {condition: service_completed_successfully}
    ports: ["127.0.0.1:6432:6432", "127.0.0.1:7470:7470"]
    volumes: ["readshape:/var/lib/readshape"]
    stop_grace_period: 2m
    restart: unless-stopped

volumes:
  db:
  readshape:
