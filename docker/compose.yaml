# PostgreSQL, the authorization server and a broker on one machine; see docs/operating/containers.md.

x-service: &service
  # `propolis init` writes files that only their owner can read.
  user: "${PROPOLIS_USER:?set it to UID:GID of the owner of PROPOLIS_DIR}"
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  database:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_DB: propolis
      POSTGRES_USER: propolis
      POSTGRES_PASSWORD_FILE: /run/secrets/database-password
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
      # initdb must own its folder, and the volume itself belongs to the image's user.
      PGDATA: /var/lib/postgresql/data/propolis
    secrets: [database-password]
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      # Over TCP, since the server that sets the database up listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, propolis]
      interval: 5s
      retries: 24

  as:
    <<: *service
    build: {context: .., dockerfile: docker/as/Dockerfile}
    depends_on:
      database: {condition: service_healthy}
    # In this long form a missing folder is an error, and is not created for root.
    volumes:
      - type: bind
        source: "${PROPOLIS_DIR:?set it to the folder of propolis init}/as"
        target: /etc/propolis/as
        read_only: true
    ports: ["${PROPOLIS_LISTEN:-127.0.0.1}:8443:8443"]
    networks:
      database: {}
      default:
        # The broker must call it by the one name in its certificate.
        aliases: ["${PROPOLIS_AS_HOST:?set it to the host name in the URL of the authorization server}"]
    read_only: true
    tmpfs: [/tmp]

  broker:
    <<: *service
    build: {context: .., dockerfile: docker/broker/Dockerfile}
    depends_on:
      as: {condition: service_healthy}
    volumes:
      - type: bind
        source: "${PROPOLIS_DIR:?}/brokers/${PROPOLIS_AUDIENCE:?set it to the audience of the broker}/hivemq"
        target: /etc/propolis/hivemq
        read_only: true
      - "broker:/var/lib/hivemq"
    ports: ["${PROPOLIS_LISTEN:-127.0.0.1}:8883:8883"]
    # For OP-TEE, add the device and the number of the group that owns it:
    #   devices: [/dev/tee0]
    #   group_add: ["NUMBER"]
    read_only: true
    # HiveMQ loads native libraries from there.
    tmpfs: ["/tmp:exec"]
    # HiveMQ writes its queues out as it stops.
    stop_grace_period: 1m

networks:
  database: {internal: true}

secrets:
  database-password: {file: "${PROPOLIS_DIR:?}/as/database-password"}

volumes:
  database:
  broker:
