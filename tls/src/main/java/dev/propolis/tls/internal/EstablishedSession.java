package dev.propolis.tls.internal;

import dev.propolis.tls.Exporter;
import dev.propolis.tls.ExportingSession;
import java.util.Map;

/** The session of a completed handshake, with the values of the declared exporters. */
final class EstablishedSession extends Session implements ExportingSession {
  private final Map<Exporter, byte[]> exported;
  private volatile boolean valid = true;

  EstablishedSession(Session handshake, Map<Exporter, byte[]> exported) {
    super(handshake);
    this.exported = Map.copyOf(exported);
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
  public boolean isValid() {
    return valid;
  }

  @Override
  public void invalidate() {
    valid = false;
  }
}
