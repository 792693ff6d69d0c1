package dev.propolis.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;

class PreSharedKeyTest {
  static final byte[] IDENTITY = "sensor".getBytes(US_ASCII);
  static final byte[] KEY = Link.randomBytes(1, 32);
  static final ServerOptions KNOWS_KEY =
      ServerOptions.NONE.withPreSharedKeys(
          identity -> Arrays.equals(identity, IDENTITY) ? Optional.of(KEY) : Optional.empty());

  private static final byte[] STRANGER = "stranger".getBytes(US_ASCII);

  static SSLEngine client(String protocol, byte[] identity, byte[] key) throws Exception {
    return Stack.client(protocol, Stack.builder().preSharedKey(identity, key));
  }

  @ParameterizedTest
  @BothProtocols
  void authenticatesBothEndsWithoutCertificates(String protocol) throws Exception {
    SSLEngine client = client(protocol, IDENTITY, KEY);
    SSLEngine server = Stack.server(KNOWS_KEY);
    server.setWantClientAuth(true);
    Link.connect(client, server);

    for (SSLEngine engine : new SSLEngine[] {client, server}) {
      ExportingSession session = Stack.session(engine);
      assertThat(session.getProtocol()).isEqualTo(protocol);
      assertThat(session.pskIdentity().orElseThrow()).isEqualTo(IDENTITY);
      assertThat(session.peerRawKey()).isEmpty();
      assertThat(session.getLocalCertificates()).isNull();
      assertThatThrownBy(session::getPeerCertificates)
          .isInstanceOf(SSLPeerUnverifiedException.class);
    }
    assertThat(Stack.export(client, Stack.EMPTY_CONTEXT))
        .isEqualTo(Stack.export(server, Stack.EMPTY_CONTEXT));
    assertThat(KEY).as("the caller's copy").isEqualTo(Link.randomBytes(1, 32));
  }

  @Test
  void prefersTheSuiteThatTheAceProfileRequiresOnTls12() throws Exception {
    Link link = Link.connect(client("TLSv1.2", IDENTITY, KEY), Stack.server(KNOWS_KEY));

    assertThat(link.server().engine.getSession().getCipherSuite())
        .isEqualTo("TLS_ECDHE_PSK_WITH_AES_128_GCM_SHA256");
  }

  @ParameterizedTest
  @BothProtocols
  void carriesAnIdentityAsLongAsALargeToken(String protocol) throws Exception {
    byte[] token = Link.randomBytes(2, 16 * 1024);
    SSLEngine server = Stack.server(ServerOptions.NONE.withPreSharedKeys(id -> Optional.of(KEY)));
    Link.connect(client(protocol, token, KEY), server);

    assertThat(Stack.session(server).pskIdentity().orElseThrow()).isEqualTo(token);
  }

  @ParameterizedTest
  @BothProtocols
  void refusesAWrongKey(String protocol) throws Exception {
    Link link =
        Link.attempt(client(protocol, IDENTITY, Link.randomBytes(2, 32)), Stack.server(KNOWS_KEY));

    Link.assertRefused(
        link.server(), protocol.equals("TLSv1.3") ? "decrypt_error" : "bad_record_mac");
    assertThat(link.client().timesFinished).isZero();
  }

  @Test
  void refusesAnUnknownIdentityOnTls12() throws Exception {
    Link link = Link.attempt(client("TLSv1.2", STRANGER, KEY), Stack.server(KNOWS_KEY));

    link.assertRefusedBy(link.server(), "unknown_psk_identity");
  }

  @Test
  void clientDoesNotFallBackToATrustedCertificateOnTls13() throws Exception {
    Link link = Link.attempt(client("TLSv1.3", STRANGER, KEY), Stack.server(KNOWS_KEY));

    Link.assertRefused(link.client(), "The server does not know the pre-shared key");
    assertThat(link.server().timesFinished).isZero();
  }

  @Test
  void clientDoesNotFallBackToATrustedCertificateOnTls12() throws Exception {
    Link link = Link.attempt(client("TLSv1.2", IDENTITY, KEY), Stack.server(ServerOptions.NONE));

    link.assertRefusedBy(link.server(), "handshake_failure");
  }

  @ParameterizedTest
  @BothProtocols
  void doesNotStandInForANeededCertificate(String protocol) throws Exception {
    SSLEngine server = Stack.server(KNOWS_KEY);
    server.setNeedClientAuth(true);
    Link link = Link.attempt(client(protocol, IDENTITY, KEY), server);

    assertThat(link.client().failure).hasMessageContaining("handshake_failure");
    assertThat(server.getSession()).isNotInstanceOf(ExportingSession.class);
  }

  @ParameterizedTest
  @BothProtocols
  void leavesClientsWithCertificatesAlone(String protocol) throws Exception {
    for (boolean need : new boolean[] {false, true}) {
      SSLEngine server = Stack.server(KNOWS_KEY.withRawClientKeys(key -> true));
      server.setWantClientAuth(true);
      if (need) {
        server.setNeedClientAuth(true);
      }
      Link.connect(Stack.JDK.client(protocol, Identity.CLIENT), server);

      assertThat(server.getSession().getPeerCertificates()).startsWith(Identity.CLIENT.leaf());
      assertThat(Stack.session(server).pskIdentity()).isEmpty();
      assertThat(Stack.session(server).peerRawKey()).isEmpty();
    }
  }

  @Test
  void takesAnotherServersTicketForNoIdentity() throws Exception {
    var clients = Stack.JDK.context();
    Link.connect(Stack.clientOf(clients, "localhost"), Stack.JDK.server(Identity.SERVER));
    SSLEngine server = Stack.server(KNOWS_KEY);
    Link.connect(Stack.clientOf(clients, "localhost"), server);

    assertThat(Stack.session(server).pskIdentity()).isEmpty();
    assertThat(server.getSession().getLocalCertificates()).isNotEmpty();
  }

  @ParameterizedTest
  @BothProtocols
  void aLookUpThatThrowsOrGivesAShortKeyFailsTheHandshake(String protocol) throws Exception {
    ServerOptions throwing =
        ServerOptions.NONE.withPreSharedKeys(
            identity -> {
              throw new IllegalStateException("no store");
            });
    ServerOptions weak = ServerOptions.NONE.withPreSharedKeys(id -> Optional.of(new byte[15]));
    for (ServerOptions options : new ServerOptions[] {throwing, weak}) {
      Link link = Link.attempt(client(protocol, IDENTITY, KEY), Stack.server(options));

      Link.assertRefused(link.server(), "internal_error");
    }
  }

  @Test
  void clientSaysWhenNoEnabledSuiteFitsTheKey() throws Exception {
    SSLEngine client = client("TLSv1.3", IDENTITY, KEY);
    client.setEnabledCipherSuites(new String[] {"TLS_AES_256_GCM_SHA384"});

    assertThatThrownBy(client::beginHandshake).hasMessageContaining("works with a pre-shared key");
  }

  @Test
  void builderRefusesWeakKeysOddIdentitiesAndPinsThatWouldGoUnchecked() {
    ExportingTls.Builder builder = ExportingTls.builder();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.preSharedKey(IDENTITY, new byte[15]))
        .withMessageContaining("at least 16 bytes");
    for (int length : new int[] {0, 16 * 1024 + 1}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> builder.preSharedKey(new byte[length], KEY))
          .withMessageContaining("1 to 16384 bytes");
    }
    builder.preSharedKey(IDENTITY, KEY).pinnedServerKey(Identity.SERVER.leaf().getPublicKey());
    assertThatIllegalArgumentException().isThrownBy(builder::build).withMessageContaining("pin");
  }
}
