package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLHandshakeException;

/** Two engines joined in memory. */
record Link(End client, End server) {
  /** Runs the handshake as far as it goes. */
  static Link attempt(SSLEngine client, SSLEngine server) {
    Link link = new Link(new End(client), new End(server));
    link.exchangeAll();
    return link;
  }

  static Link connect(SSLEngine client, SSLEngine server) {
    Link link = attempt(client, server);
    link.assertCarriesData();
    return link;
  }

  static Link ours(String protocol) throws Exception {
    return connect(Stack.OURS.client(protocol), Stack.OURS.server(Identity.SERVER));
  }

  /** Exchanges records until both ends have been silent for two rounds. */
  void exchangeAll() {
    for (int silent = 0; silent < 2; ) {
      byte[] up = client.flush();
      server.read(up);
      byte[] down = server.flush();
      client.read(down);
      silent = up.length + down.length == 0 ? silent + 1 : 0;
    }
  }

  void assertCarriesData() {
    byte[] up = randomBytes(client.received().length + 1, 20_000);
    byte[] down = randomBytes(server.received().length + 2, 20_000);
    server.read(client.write(up));
    client.read(server.write(down));
    exchangeAll();
    assertThat(client.failure).isNull();
    assertThat(server.failure).isNull();
    assertThat(server.received()).endsWith(up);
    assertThat(client.received()).endsWith(down);
  }

  /** Asserts that one end refused the handshake, and that its alert reached the other. */
  void assertRefusedBy(End refuser, String alert) {
    End other = refuser.equals(client) ? server : client;
    assertRefused(refuser, alert);
    assertThat(other.failure).hasMessageContaining(alert);
  }

  static void assertRefused(End refuser, String alert) {
    assertThat(refuser.failure)
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageContaining(alert);
    assertThat(refuser.timesFinished).isZero();
    assertThat(refuser.engine.getSession()).isNotInstanceOf(ExportingSession.class);
    assertThat(refuser.engine.isInboundDone()).isTrue();
    assertThat(refuser.engine.isOutboundDone()).isTrue();
  }

  static byte[] randomBytes(long seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
