package dev.propolis.tls.internal;

import dev.propolis.tls.Exporter;
import dev.propolis.tls.ExportingSession;
import java.security.PublicKey;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The session of a completed handshake, with the values of the declared exporters. */
final class EstablishedSession extends Session implements ExportingSession {
  private final Map<Exporter, byte[]> exported;
  private final byte @Nullable [] pskIdentity;
  private final @Nullable PublicKey peerRawKey;
  private final byte @Nullable [] helloExtension;
  private volatile boolean valid = true;

  EstablishedSession(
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
