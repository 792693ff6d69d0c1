package dev.propolis.tls;

import dev.propolis.tls.internal.ExtensionData;
import dev.propolis.tls.internal.ServerFeatures;
import java.security.PublicKey;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What server engines accept beyond the settings that JSSE has names for. Immutable.
 *
 * <p>The callbacks run inside {@code unwrap}, for clients that have proved nothing yet, so they
 * must be thread-safe and quick. One that throws fails the handshake. An engine that is set to need
 * client authentication takes certificates only, and calls neither.
 */
public final class ServerOptions {
  public static final ServerOptions NONE =
      new ServerOptions(new ServerFeatures(null, null, null, null));

  final ServerFeatures features;

  private ServerOptions(ServerFeatures features) {
    this.features = features;
  }

  /**
   * Accepts external pre-shared keys, always together with an ephemeral key exchange. An unknown
   * identity fails a TLS 1.2 handshake. On TLS 1.3 it may be another server's ticket, so the
   * handshake goes on with certificates.
   *
   * @param keyOfIdentity gives the key, of at least 16 bytes, for an identity that a client claims
   * @see ExportingSession#pskIdentity
   */
  public ServerOptions withPreSharedKeys(Function<byte[], Optional<byte[]>> keyOfIdentity) {
    Objects.requireNonNull(keyOfIdentity, "keyOfIdentity");
    return new ServerOptions(
        new ServerFeatures(
            keyOfIdentity,
            features.rawClientKeys(),
            features.applicationProtocol(),
            features.helloExtension()));
  }

  /**
   * Asks for the raw Ed25519 key (RFC 7250) of each client that offers one, and fails the handshake
   * unless the predicate accepts it.
   *
   * @see ExportingSession#peerRawKey
   */
  public ServerOptions withRawClientKeys(Predicate<PublicKey> accepted) {
    Objects.requireNonNull(accepted, "accepted");
    return new ServerOptions(
        new ServerFeatures(
            features.preSharedKeys(),
            accepted,
            features.applicationProtocol(),
            features.helloExtension()));
  }

  /**
   * Selects this ALPN name for clients that offer it, and goes on without ALPN for the others. An
   * engine's own names or selector take precedence.
   */
  public ServerOptions withApplicationProtocol(String name) {
    Objects.requireNonNull(name, "name");
    return new ServerOptions(
        new ServerFeatures(
            features.preSharedKeys(), features.rawClientKeys(), name, features.helloExtension()));
  }

  /**
   * Keeps a ClientHello extension for the session, and answers it with an empty one. More than 16
   * KiB of data fails the handshake.
   *
   * @param type from the range for private use, 0xFF02 to 0xFFFF
   * @throws IllegalArgumentException if the type is another
   * @see ExportingSession#helloExtension
   */
  public ServerOptions withHelloExtension(int type) {
    return new ServerOptions(
        new ServerFeatures(
            features.preSharedKeys(),
            features.rawClientKeys(),
            features.applicationProtocol(),
            ExtensionData.checkType(type)));
  }
}
