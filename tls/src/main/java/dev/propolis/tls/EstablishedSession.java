package dev.propolis.tls;

import dev.propolis.tls.internal.Session;
import dev.propolis.tls.internal.SessionFactory;
import java.security.PublicKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The session of a completed handshake, with the values of the declared exporters. */
final class EstablishedSession extends Session implements ExportingSession {
  private final Map<Exporter, byte[]> exported;
  private final byte @Nullable [] pskIdentity;
  private final @Nullable PublicKey peerRawKey;
  private final byte @Nullable [] helloExtension;
  private volatile boolean valid = true;

  private EstablishedSession(
      Session handshake,
      Map<Exporter, byte[]> exported,
      byte @Nullable [] pskIdentity,
      @Nullable PublicKey peerRawKey,
      byte @Nullable [] helloExtension) {
    super(handshake);
    this.exported = Map.copyOf(exported);
    this.pskIdentity = pskIdentity;
    this.peerRawKey = peerRawKey;
    this.helloExtension = helloExtension;
  }

  static SessionFactory exporting(Collection<Exporter> exporters) {
    Set<Exporter> declared = Set.copyOf(exporters);
    return (handshake, secrets, pskIdentity, peerRawKey, helloExtension) -> {
      Map<Exporter, byte[]> exported = new HashMap<>();
      declared.forEach(exporter -> exported.put(exporter, exporter.derive(secrets)));
      return new EstablishedSession(handshake, exported, pskIdentity, peerRawKey, helloExtension);
    };
  }

  @Override
  public byte[] export(Exporter declared) {
    byte[] value = exported.get(declared);
    if (value == null) {
      throw new IllegalArgumentException(declared + " was not declared before the handshake");
    }
    return value.clone();
  }

  @Override
  public Optional<byte[]> pskIdentity() {
    return Optional.ofNullable(pskIdentity).map(byte[]::clone);
  }

  @Override
  public Optional<PublicKey> peerRawKey() {
    return Optional.ofNullable(peerRawKey);
  }

  @Override
  public Optional<byte[]> helloExtension() {
    return Optional.ofNullable(helloExtension).map(byte[]::clone);
  }

  @Override
  public boolean isValid() {
    return valid;
  }

  @Override
  public void invalidate() {
    valid = false;
  }
}
