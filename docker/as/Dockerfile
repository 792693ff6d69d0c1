# The authorization server. Build it from the root of the checkout, after `mvn package`.
FROM debian:13-slim

RUN apt-get update \
  && apt-get install -y --no-install-recommends openjdk-25-jre-headless curl \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin propolis

COPY as-server/target/propolis-as-server-*-exec.jar /opt/propolis/as-server.jar
COPY --chmod=755 docker/as/entrypoint /opt/propolis/entrypoint

USER 10001:10001
EXPOSE 8443
HEALTHCHECK --interval=10s --start-period=2m CMD ["/opt/propolis/entrypoint", "health"]
ENTRYPOINT ["/opt/propolis/entrypoint"]
