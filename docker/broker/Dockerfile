# Stock HiveMQ CE with the extension, and with neither allow-all nor JMX.
# Build it from the root of a checkout that has been packaged.
FROM debian:13-slim

# The volume is open as /tmp is, so that whoever owns the mounted files can make a private home in it.
RUN apt-get update \
  && apt-get install -y --no-install-recommends openjdk-25-jre-headless libteec2 libssl3t64 \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -m 1777 /var/lib/hivemq

# The mode is set, since the checkout may be for its owner alone.
COPY --chmod=755 cli/target/dist/broker /opt/propolis/broker
COPY --chmod=755 cli/target/dist/extension /opt/propolis/extension
COPY --chmod=755 docker/broker/entrypoint docker/broker/config.xml docker/broker/logback.xml /opt/propolis/

USER 10002:10002
VOLUME /var/lib/hivemq
EXPOSE 8883
HEALTHCHECK --interval=10s --start-period=2m CMD ["/opt/propolis/entrypoint", "health"]
ENTRYPOINT ["/opt/propolis/entrypoint"]
