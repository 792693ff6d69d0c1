# Stock HiveMQ CE with the extension, and with neither allow-all nor JMX.
# Build it from the root of the checkout, after `mvn package`.
FROM debian:13-slim

RUN apt-get update \
  && apt-get install -y --no-install-recommends openjdk-25-jre-headless libteec2 openssl \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin propolis \
  && install -d -o 10001 -g 10001 -m 700 /var/lib/hivemq

COPY cli/target/dist/broker /opt/propolis/broker
COPY cli/target/dist/extension/propolis /opt/propolis/extension
COPY docker/broker/config.xml docker/broker/logback.xml /opt/propolis/conf/
COPY --chmod=755 docker/broker/entrypoint /opt/propolis/entrypoint

USER 10001:10001
VOLUME /var/lib/hivemq
EXPOSE 8883
HEALTHCHECK --interval=10s --start-period=2m CMD ["/opt/propolis/entrypoint", "health"]
ENTRYPOINT ["/opt/propolis/entrypoint"]
