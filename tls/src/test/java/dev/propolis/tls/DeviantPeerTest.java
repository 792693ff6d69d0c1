package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.Vector;
import javax.net.ssl.SSLEngine;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.bouncycastle.tls.AbstractTlsServer;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.CertificateEntry;
import org.bouncycastle.tls.CipherSuite;
import org.bouncycastle.tls.DefaultTlsClient;
import org.bouncycastle.tls.NamedGroup;
import org.bouncycastle.tls.ProtocolName;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.ServerOnlyTlsAuthentication;
import org.bouncycastle.tls.SignatureScheme;
import org.bouncycastle.tls.TlsAuthentication;
import org.bouncycastle.tls.TlsClientProtocol;
import org.bouncycastle.tls.TlsCredentials;
import org.bouncycastle.tls.TlsProtocol;
import org.bouncycastle.tls.TlsServerCertificate;
import org.bouncycastle.tls.TlsServerProtocol;
import org.bouncycastle.tls.TlsUtils;
import org.bouncycastle.tls.crypto.TlsCrypto;
import org.bouncycastle.tls.crypto.TlsCryptoParameters;
import org.bouncycastle.tls.crypto.TlsECConfig;
import org.bouncycastle.tls.crypto.TlsECDomain;
import org.bouncycastle.tls.crypto.impl.bc.BcDefaultTlsCredentialedSigner;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCrypto;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;

/** Pairs the engine with BouncyCastle peers that each break one rule. */
// BouncyCastle's callbacks take and return raw Vectors and Hashtables.
@SuppressWarnings({"rawtypes", "JdkObsolete"})
class DeviantPeerTest {
  private static final BcTlsCrypto CRYPTO = new BcTlsCrypto();

  @ParameterizedTest
  @BothProtocols
  void peersThatBreakNoRuleConnect(String protocol) throws Exception {
    assertThat(
            against(protocol, new Server(Identity.SERVER, SignatureScheme.ecdsa_secp256r1_sha256))
                .timesFinished)
        .isOne();
    assertThat(against(new Client(protocol)).timesFinished).isOne();
  }

  @Test
  void tls12WithoutExtendedMasterSecretIsRefusedInBothRoles() throws Exception {
    End server =
        against(
            new Client("TLSv1.2") {
              @Override
              public boolean shouldUseExtendedMasterSecret() {
                return false;
              }
            });
    End client =
        against(
            "TLSv1.2",
            new Server(Identity.SERVER, SignatureScheme.ecdsa_secp256r1_sha256) {
              @Override
              public boolean shouldUseExtendedMasterSecret() {
                return false;
              }
            });

    Link.assertRefused(server, "Extended Master Secret");
    Link.assertRefused(client, "Extended Master Secret");
  }

  @Test
  void tls11IsRefused() throws Exception {
    End server =
        against(
            new Client("TLSv1.2") {
              @Override
              protected ProtocolVersion[] getSupportedVersions() {
                return ProtocolVersion.TLSv11.only();
              }
            });

    Link.assertRefused(server, "protocol_version");
  }

  @Test
  void serverPassesOverASmallCurve() throws Exception {
    List<Integer> used = new ArrayList<>();
    Client client =
        new Client("TLSv1.2") {
          @Override
          public TlsCrypto getCrypto() {
            return new BcTlsCrypto() {
              @Override
              public TlsECDomain createECDomain(TlsECConfig config) {
                used.add(config.getNamedGroup());
                return super.createECDomain(config);
              }
            };
          }

          @Override
          protected Vector getSupportedGroups(Vector roles) {
            return new Vector<>(List.of(NamedGroup.secp192r1, NamedGroup.secp256r1));
          }
        };

    assertThat(against(client).timesFinished).isOne();
    assertThat(used).containsOnly(NamedGroup.secp256r1);
  }

  @Test
  void serverDoesNotSignWithSha1() throws Exception {
    End server =
        against(
            new Client("TLSv1.2") {
              @Override
              protected Vector getSupportedSignatureAlgorithms() {
                return TlsUtils.vectorOfOne(
                    SignatureScheme.getSignatureAndHashAlgorithm(SignatureScheme.ecdsa_sha1));
              }
            });

    Link.assertRefused(server, "handshake_failure");
  }

  @Test
  void clientRefusesASha1Signature() throws Exception {
    Link.assertRefused(
        against("TLSv1.2", new Server(Identity.SERVER, SignatureScheme.ecdsa_sha1)),
        "illegal_parameter");
  }

  @Test
  void tls13RefusesPkcs1AndAnotherCurvesScheme() throws Exception {
    Link.assertRefused(
        against("TLSv1.3", new Server(Identity.of("RSA:2048"), SignatureScheme.rsa_pkcs1_sha256)),
        "TLS 1.3 forbids");
    Link.assertRefused(
        against("TLSv1.3", new Server(Identity.SERVER, SignatureScheme.ecdsa_secp384r1_sha384)),
        "TLS 1.3 forbids");
  }

  @ParameterizedTest
  @BothProtocols
  void clientRefusesAnAlpnNameThatItDidNotOffer(String protocol) throws Exception {
    End client =
        against(
            protocol,
            new Server(Identity.SERVER, SignatureScheme.ecdsa_secp256r1_sha256) {
              @Override
              protected ProtocolName selectProtocolName() {
                return ProtocolName.HTTP_2_TLS;
              }
            });

    Link.assertRefused(client, "not offered");
  }

  @Test
  void tls13TreatsAWarningAsFatal() throws Exception {
    var protocol =
        new TlsClientProtocol() {
          void warn() throws IOException {
            raiseAlertWarning(AlertDescription.bad_certificate, null);
          }
        };
    protocol.connect(new Client("TLSv1.3"));
    End server = pump(Stack.OURS.server(Identity.SERVER), protocol);
    protocol.warn();
    server.read(output(protocol));

    assertThat(server.failure).hasMessageContaining("bad_certificate");
  }

  private static End against(Client peer) throws Exception {
    TlsClientProtocol protocol = new TlsClientProtocol();
    protocol.connect(peer);
    return pump(Stack.OURS.server(Identity.SERVER), protocol);
  }

  private static End against(String version, Server peer) throws Exception {
    TlsServerProtocol protocol = new TlsServerProtocol();
    protocol.accept(peer);
    SSLEngine client = Stack.OURS.client(version);
    Stack.configure(
        client, parameters -> parameters.setApplicationProtocols(new String[] {"mqtt"}));
    return pump(client, protocol);
  }

  static End pump(SSLEngine engine, TlsProtocol peer) throws IOException {
    End end = new End(engine);
    for (int round = 0; round < 4; round++) {
      end.read(output(peer));
      byte[] answer = end.flush();
      if (end.failure == null) {
        peer.offerInput(answer);
      }
    }
    return end;
  }

  private static byte[] output(TlsProtocol peer) {
    byte[] wire = new byte[peer.getAvailableOutputBytes()];
    peer.readOutput(wire, 0, wire.length);
    return wire;
  }

  static class Client extends DefaultTlsClient {
    private final String protocol;

    Client(String protocol) {
      super(CRYPTO);
      this.protocol = protocol;
    }

    @Override
    protected ProtocolVersion[] getSupportedVersions() {
      return (protocol.equals("TLSv1.3") ? ProtocolVersion.TLSv13 : ProtocolVersion.TLSv12).only();
    }

    @Override
    public TlsAuthentication getAuthentication() {
      return new ServerOnlyTlsAuthentication() {
        @Override
        public void notifyServerCertificate(TlsServerCertificate presented) {
          assertThat(presented.getCertificate().getCertificateAt(0).getSerialNumber())
              .isEqualTo(Identity.SERVER.leaf().getSerialNumber());
        }
      };
    }
  }

  /** Signs with the scheme that it is given, whatever the client offers. */
  private static class Server extends AbstractTlsServer {
    private final Identity identity;
    private final int scheme;

    Server(Identity identity, int scheme) {
      super(CRYPTO);
      this.identity = identity;
      this.scheme = scheme;
    }

    @Override
    protected int[] getSupportedCipherSuites() {
      return new int[] {
        CipherSuite.TLS_AES_128_GCM_SHA256, CipherSuite.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
      };
    }

    @Override
    public TlsCredentials getCredentials() throws IOException {
      CertificateEntry[] entries = new CertificateEntry[identity.chain().size()];
      try {
        for (int i = 0; i < entries.length; i++) {
          entries[i] =
              new CertificateEntry(
                  CRYPTO.createCertificate(identity.chain().get(i).getEncoded()), null);
        }
      } catch (CertificateException e) {
        throw new IOException(e);
      }
      return new BcDefaultTlsCredentialedSigner(
          new TlsCryptoParameters(context),
          CRYPTO,
          PrivateKeyFactory.createKey(identity.key().getEncoded()),
          new Certificate(TlsUtils.isTLSv13(context) ? new byte[0] : null, entries),
          SignatureScheme.getSignatureAndHashAlgorithm(scheme));
    }
  }
}
