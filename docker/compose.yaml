# PostgreSQL, the authorization server and a broker on one machine; see docs/containers.md.
# PROPOLIS_DIR is the folder that `propolis init` wrote.
services:
  database:
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_DB: propolis
      POSTGRES_USER: propolis
      POSTGRES_PASSWORD_FILE: /run/secrets/database-password
    secrets: [database-password]
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, propolis]
      interval: 5s
      retries: 24
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  as:
    build: {context: .., dockerfile: docker/as/Dockerfile}
    depends_on:
      database: {condition: service_healthy}
    volumes: ["${PROPOLIS_DIR:?}/as:/etc/propolis/as:ro"]
    ports: ["${PROPOLIS_LISTEN:-127.0.0.1}:8443:8443"]
    networks: [database, default]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  broker:
    build: {context: .., dockerfile: docker/broker/Dockerfile}
    depends_on:
      as: {condition: service_healthy}
    volumes:
      - "${PROPOLIS_DIR:?}/brokers/${PROPOLIS_AUDIENCE:-edge}:/etc/propolis/broker:ro"
      - "broker:/var/lib/hivemq"
    ports: ["${PROPOLIS_LISTEN:-127.0.0.1}:8883:8883"]
    # For OP-TEE, add the device and the number of the group that owns it:
    #   devices: [/dev/tee0]
    #   group_add: ["NUMBER"]
    read_only: true
    # HiveMQ and the extension load native libraries from there.
    tmpfs: ["/tmp:exec"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

networks:
  database: {internal: true}

secrets:
  database-password: {file: "${PROPOLIS_DIR:?}/database-password"}

volumes:
  database:
  broker:
