package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Field;
import java.security.KeyPair;
import java.util.Optional;
import java.util.Vector;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.bouncycastle.tls.BasicTlsPSKExternal;
import org.bouncycastle.tls.BasicTlsPSKIdentity;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.CertificateEntry;
import org.bouncycastle.tls.CertificateRequest;
import org.bouncycastle.tls.CertificateType;
import org.bouncycastle.tls.CipherSuite;
import org.bouncycastle.tls.ClientHello;
import org.bouncycastle.tls.PSKTlsClient;
import org.bouncycastle.tls.PskKeyExchangeMode;
import org.bouncycastle.tls.SignatureScheme;
import org.bouncycastle.tls.TlsAuthentication;
import org.bouncycastle.tls.TlsClient;
import org.bouncycastle.tls.TlsClientProtocol;
import org.bouncycastle.tls.TlsCredentials;
import org.bouncycastle.tls.TlsServerCertificate;
import org.bouncycastle.tls.crypto.TlsCryptoParameters;
import org.bouncycastle.tls.crypto.impl.bc.BcDefaultTlsCredentialedSigner;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCrypto;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsRawKeyCertificate;
import org.junit.jupiter.api.Test;

/** Pairs the server with BouncyCastle clients that misuse a pre-shared or a raw key. */
// BouncyCastle's callbacks take and return raw Vectors.
@SuppressWarnings({"rawtypes", "JdkObsolete"})
class DeviantKeyHolderTest {
  private static final BcTlsCrypto CRYPTO = new BcTlsCrypto();

  @Test
  void aKeyKeptThroughAHelloRetryIsReported() throws Exception {
    End server = against(PreSharedKeyTest.KNOWS_KEY, new RetriedClient());

    assertThat(Stack.session(server.engine).pskIdentity()).isPresent();
  }

  /** Anyone who recorded the first ClientHello can do this, without the key. */
  @Test
  void aKeyDroppedFromTheSecondClientHelloIsNotReported() throws Exception {
    Field binders = TlsClientProtocol.class.getDeclaredField("clientBinders");
    binders.setAccessible(true);
    TlsClientProtocol dropping =
        new TlsClientProtocol() {
          @Override
          protected void send13ClientHelloRetry() throws IOException {
            try {
              binders.set(this, null);
            } catch (IllegalAccessException e) {
              throw new IOException(e);
            }
            ClientHello first = clientHello;
            clientHello =
                new ClientHello(
                    first.getVersion(),
                    first.getRandom(),
                    first.getSessionID(),
                    null,
                    first.getCipherSuites(),
                    first.getExtensions(),
                    0);
            super.send13ClientHelloRetry();
          }
        };
    dropping.connect(new RetriedClient());
    End server = DeviantPeerTest.pump(Stack.server(PreSharedKeyTest.KNOWS_KEY), dropping);

    assertThat(Stack.session(server.engine).pskIdentity()).isEmpty();
  }

  @Test
  void aKeyOfferedWithoutAKeyExchangeIsNotUsed() throws Exception {
    End server =
        against(
            PreSharedKeyTest.KNOWS_KEY,
            new PskClient(1) {
              @Override
              public short[] getPskKeyExchangeModes() {
                return new short[] {PskKeyExchangeMode.psk_ke};
              }
            });

    assertThat(Stack.session(server.engine).pskIdentity()).isEmpty();
  }

  @Test
  void aClientHelloFullOfIdentitiesCostsFourLookUps() throws Exception {
    AtomicInteger lookUps = new AtomicInteger();
    ServerOptions counting =
        ServerOptions.NONE.withPreSharedKeys(
            identity -> {
              lookUps.incrementAndGet();
              return Optional.empty();
            });
    End server = against(counting, new PskClient(100));

    assertThat(lookUps).hasValue(4);
    assertThat(Stack.session(server.engine).pskIdentity()).isEmpty();
  }

  @Test
  void tls12NeedsTheExtendedMasterSecretAndAnEphemeralAeadSuiteWithAKeyToo() throws Exception {
    int required = CipherSuite.TLS_ECDHE_PSK_WITH_AES_128_GCM_SHA256;

    assertThat(againstTls12(true, required).timesFinished).isOne();
    Link.assertRefused(againstTls12(false, required), "Extended Master Secret");
    Link.assertRefused(
        againstTls12(
            true,
            CipherSuite.TLS_PSK_WITH_AES_128_GCM_SHA256,
            CipherSuite.TLS_ECDHE_PSK_WITH_AES_128_CBC_SHA256),
        "No cipher suite in common");
  }

  @Test
  void aRawKeyMustBeOneEd25519Key() throws Exception {
    ServerOptions any = ServerOptions.NONE.withRawClientKeys(key -> true);
    KeyPair device = RawPublicKeyTest.DEVICE;

    assertThat(Stack.session(against(any, new RawClient(device)).engine).peerRawKey()).isPresent();
    Link.assertRefused(against(any, new RawClient(device, device)), "one raw public key");
    Link.assertRefused(against(any, new RawClient(Identity.generate("secp256r1"))), "Ed25519");
  }

  @Test
  void aClientThatWithholdsItsRawKeyHasNone() throws Exception {
    End server = against(RawPublicKeyTest.KNOWS_DEVICE, new RawClient());

    assertThat(Stack.session(server.engine).peerRawKey()).isEmpty();
  }

  private static End against(ServerOptions options, TlsClient peer) throws Exception {
    TlsClientProtocol protocol = new TlsClientProtocol();
    protocol.connect(peer);
    return DeviantPeerTest.pump(Stack.server(options), protocol);
  }

  private static End againstTls12(boolean extendedMasterSecret, int... offered) throws Exception {
    var key = new BasicTlsPSKIdentity(PreSharedKeyTest.IDENTITY, PreSharedKeyTest.KEY);
    return against(
        PreSharedKeyTest.KNOWS_KEY,
        new PSKTlsClient(CRYPTO, key) {
          @Override
          protected int[] getSupportedCipherSuites() {
            return offered;
          }

          @Override
          public boolean shouldUseExtendedMasterSecret() {
            return extendedMasterSecret;
          }
        });
  }

  /** Offers the known key, and takes a certificate if the server prefers. */
  private static class PskClient extends DeviantPeerTest.Client {
    private final int copies;

    PskClient(int copies) {
      super("TLSv1.3");
      this.copies = copies;
    }

    @Override
    public Vector getExternalPSKs() {
      return new Vector<>(
          Stream.generate(() -> CRYPTO.createSecret(PreSharedKeyTest.KEY))
              .map(key -> new BasicTlsPSKExternal(PreSharedKeyTest.IDENTITY, key))
              .limit(copies)
              .toList());
    }
  }

  /** Sends no key share at first, which makes the server ask for a second ClientHello. */
  private static final class RetriedClient extends PskClient {
    RetriedClient() {
      super(1);
    }

    @Override
    public Vector getEarlyKeyShareGroups() {
      return new Vector<>();
    }
  }

  /** Presents all the keys that it is given, and signs with the first. */
  private static final class RawClient extends DeviantPeerTest.Client {
    private final KeyPair[] keys;

    RawClient(KeyPair... keys) {
      super("TLSv1.3");
      this.keys = keys;
    }

    @Override
    protected short[] getAllowedClientCertificateTypes() {
      return new short[] {CertificateType.RawPublicKey};
    }

    @Override
    public TlsAuthentication getAuthentication() {
      TlsAuthentication ofServer = super.getAuthentication();
      return new TlsAuthentication() {
        @Override
        public void notifyServerCertificate(TlsServerCertificate presented) throws IOException {
          ofServer.notifyServerCertificate(presented);
        }

        @Override
        public TlsCredentials getClientCredentials(CertificateRequest request) throws IOException {
          return keys.length == 0 ? null : signer();
        }
      };
    }

    private TlsCredentials signer() throws IOException {
      CertificateEntry[] entries =
          Stream.of(keys)
              .map(pair -> new BcTlsRawKeyCertificate(CRYPTO, pair.getPublic().getEncoded()))
              .map(key -> new CertificateEntry(key, null))
              .toArray(CertificateEntry[]::new);
      boolean ecdsa = keys[0].getPublic().getAlgorithm().equals("EC");
      return new BcDefaultTlsCredentialedSigner(
          new TlsCryptoParameters(context),
          CRYPTO,
          PrivateKeyFactory.createKey(keys[0].getPrivate().getEncoded()),
          new Certificate(CertificateType.RawPublicKey, new byte[0], entries),
          SignatureScheme.getSignatureAndHashAlgorithm(
              ecdsa ? SignatureScheme.ecdsa_secp256r1_sha256 : SignatureScheme.ed25519));
    }
  }
}
