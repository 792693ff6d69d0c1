# The proxy, for devices on a network. Build it from the root of a checkout that has been packaged.
FROM debian:13-slim

# The volume is open as /tmp is, so that whoever owns the mounted files can make a private folder in it.
RUN apt-get update \
  && apt-get install -y --no-install-recommends openjdk-25-jre-headless curl \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -m 1777 /var/lib/propolis-proxy

# The mode is set, since the checkout may be for its owner alone.
COPY --chmod=755 cli/target/dist/lib/*.jar /opt/propolis/lib/
COPY --chmod=755 release/src/bin/propolis /opt/propolis/bin/

ENV JDK_JAVA_OPTIONS="-Xmx512m -XX:+ExitOnOutOfMemoryError"
USER 10003:10003
WORKDIR /etc/propolis/proxy
VOLUME /var/lib/propolis-proxy
EXPOSE 8883
HEALTHCHECK --interval=10s --start-period=1m CMD ["curl", "-fsS", "-o", "/dev/null", "http://127.0.0.1:9464/metrics"]
ENTRYPOINT ["/opt/propolis/bin/propolis", "proxy", "--config=proxy.properties", "--data=/var/lib/propolis-proxy/sessions", "--metrics-port=9464"]
CMD ["--bind=0.0.0.0", "--port=8883", "--tls-cert=cert.pem", "--tls-key=key.pem"]
