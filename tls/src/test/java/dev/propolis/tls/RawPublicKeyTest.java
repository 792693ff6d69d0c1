package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.security.KeyPair;
import java.security.PublicKey;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;

/** Raw public keys (RFC 7250) at either end, and pinned server keys. */
class RawPublicKeyTest {
  static final KeyPair DEVICE = Identity.generate("Ed25519");
  static final ServerOptions KNOWS_DEVICE =
      ServerOptions.NONE.withRawClientKeys(DEVICE.getPublic()::equals);

  private static final KeyPair STRANGER = Identity.generate("Ed25519");
  private static final PublicKey SERVER_KEY = Identity.SERVER.leaf().getPublicKey();
  private static final PublicKey OTHER_KEY = Identity.generate("secp256r1").getPublic();

  @ParameterizedTest
  @BothProtocols
  void serverLearnsTheClientsKeyWhetherOrNotItWantsCertificates(String protocol) throws Exception {
    for (boolean want : new boolean[] {false, true}) {
      SSLEngine client = Stack.client(protocol, Stack.builder().rawKey(DEVICE));
      SSLEngine server = Stack.server(KNOWS_DEVICE);
      server.setWantClientAuth(want);
      Link.connect(client, server);

      assertThat(Stack.session(server).peerRawKey()).contains(DEVICE.getPublic());
      assertThat(Stack.session(server).pskIdentity()).isEmpty();
      assertThatThrownBy(server.getSession()::getPeerCertificates)
          .isInstanceOf(SSLPeerUnverifiedException.class);
      assertThat(client.getSession().getPeerCertificates()).startsWith(Identity.SERVER.leaf());
    }
  }

  @Test
  void usesTheSuiteThatTheAceProfileRequiresOnTls12() throws Exception {
    SSLEngine client =
        Stack.client("TLSv1.2", Stack.builder().rawKey(DEVICE).rawServerKey(SERVER_KEY));
    Link.connect(client, Stack.server(KNOWS_DEVICE));

    assertThat(client.getSession().getCipherSuite())
        .isEqualTo("TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256");
  }

  @ParameterizedTest
  @BothProtocols
  void refusesAKeyThatThePredicateDoesNot(String protocol) throws Exception {
    Link link =
        Link.attempt(
            Stack.client(protocol, Stack.builder().rawKey(STRANGER)), Stack.server(KNOWS_DEVICE));

    link.assertRefusedBy(link.server(), "certificate_unknown");
  }

  @ParameterizedTest
  @BothProtocols
  void refusesAnAcceptedKeyWithoutItsPrivateHalf(String protocol) throws Exception {
    KeyPair borrowed = new KeyPair(DEVICE.getPublic(), STRANGER.getPrivate());
    Link link =
        Link.attempt(
            Stack.client(protocol, Stack.builder().rawKey(borrowed)), Stack.server(KNOWS_DEVICE));

    link.assertRefusedBy(link.server(), "decrypt_error");
  }

  @ParameterizedTest
  @BothProtocols
  void clientDoesNotGoOnAnonymouslyWhereItsKeyIsNotTaken(String protocol) throws Exception {
    SSLEngine wantsCertificates = Stack.server(ServerOptions.NONE);
    wantsCertificates.setWantClientAuth(true);
    SSLEngine needsCertificates = Stack.server(KNOWS_DEVICE);
    needsCertificates.setNeedClientAuth(true);
    for (SSLEngine server :
        List.of(Stack.server(ServerOptions.NONE), wantsCertificates, needsCertificates)) {
      Link link = Link.attempt(Stack.client(protocol, Stack.builder().rawKey(DEVICE)), server);

      Link.assertRefused(link.client(), "The server does not take a raw Ed25519 key");
    }
  }

  @ParameterizedTest
  @BothProtocols
  void serverPresentsAnyKindOfKeyRawToAClientThatTakesNothingElse(String protocol)
      throws Exception {
    for (String kind : List.of("secp256r1", "Ed25519", "RSA:2048")) {
      PublicKey key = Identity.of(kind).leaf().getPublicKey();
      SSLEngine client = Stack.client(protocol, Stack.builder().rawServerKey(key));
      SSLEngine server = Stack.OURS.server(Identity.of(kind));
      Link.connect(client, server);

      assertThat(Stack.session(client).peerRawKey()).contains(key);
      assertThat(server.getSession().getLocalCertificates()).isNull();
    }
  }

  @ParameterizedTest
  @BothProtocols
  void clientRefusesAnotherRawKeyOrACertificateInItsPlace(String protocol) throws Exception {
    Link other =
        Link.attempt(
            Stack.client(protocol, Stack.builder().rawServerKey(OTHER_KEY)),
            Stack.OURS.server(Identity.SERVER));
    Link certified =
        Link.attempt(
            Stack.client(protocol, Stack.builder().rawServerKey(SERVER_KEY)),
            Stack.JDK.server(Identity.SERVER));

    Link.assertRefused(other.client(), "not the pinned one");
    Link.assertRefused(certified.client(), "did not present one raw public key");
  }

  @ParameterizedTest
  @BothProtocols
  void aPinNarrowsWhatIsTrusted(String protocol) throws Exception {
    SSLEngine pinned = Stack.client(protocol, Stack.builder().pinnedServerKey(SERVER_KEY));
    Link.connect(pinned, Stack.JDK.server(Identity.SERVER));
    Link other =
        Link.attempt(
            Stack.client(protocol, Stack.builder().pinnedServerKey(OTHER_KEY)),
            Stack.JDK.server(Identity.SERVER));

    assertThat(Stack.session(pinned).peerRawKey()).isEmpty();
    Link.assertRefused(other.client(), "not the pinned one");
  }

  @ParameterizedTest
  @BothProtocols
  void aPinExcusesNeitherTheChainNorTheName(String protocol) throws Exception {
    for (Identity server : List.of(Identity.UNTRUSTED, Identity.EXPIRED, Identity.CLIENT)) {
      var pinned = Stack.builder().pinnedServerKey(server.leaf().getPublicKey());
      Link link = Link.attempt(Stack.client(protocol, pinned), Stack.OURS.server(server));

      Link.assertRefused(link.client(), "certificate_unknown");
    }
  }

  @Test
  void builderRefusesKeysThatNoHandshakeWouldTake() {
    assertThatIllegalArgumentException()
        .isThrownBy(ExportingTls.builder().rawKey(Identity.generate("secp256r1"))::build)
        .withMessageContaining("Ed25519");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> ExportingTls.builder().rawServerKey(Identity.generate("RSA:1024").getPublic()))
        .withMessageContaining("2048 bits");
  }
}
