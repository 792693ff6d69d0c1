# The authorization server. Build it from the root of a checkout that has been packaged.
FROM debian:13-slim

RUN apt-get update \
  && apt-get install -y --no-install-recommends openjdk-25-jre-headless curl \
  && rm -rf /var/lib/apt/lists/*

# The mode is set, since the checkout may be for its owner alone.
COPY --chmod=755 cli/target/dist/as-server.jar docker/as/entrypoint /opt/propolis/

USER 10001:10001
EXPOSE 8443
HEALTHCHECK --interval=10s --start-period=2m CMD ["/opt/propolis/entrypoint", "health"]
ENTRYPOINT ["/opt/propolis/entrypoint"]
