package dev.propolis.tls.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.AlertLevel;
import org.bouncycastle.tls.ByteQueue;
import org.bouncycastle.tls.ContentType;
import org.bouncycastle.tls.RecordPreview;
import org.bouncycastle.tls.TlsClientProtocol;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsProtocol;
import org.bouncycastle.tls.TlsServerProtocol;
import org.jspecify.annotations.Nullable;

/**
 * BouncyCastle's non-blocking protocol, one record at a time, with what an engine needs on top: the
 * two directions close separately, and an idle connection holds no buffers, unless the last record
 * that it sent was full. Not thread-safe.
 */
final class Transport {
  static final int HEADER_BYTES = 5;
  static final int MAX_DATA_BYTES = 1 << 14;

  private final Handshake handshake;
  private final Hooks hooks;
  private final TlsProtocol protocol;
  private @Nullable ByteBuffer plaintext;
  private boolean closeNotifyReceived;

  Transport(Handshake handshake) {
    this.handshake = handshake;
    hooks = handshake.settings.client ? new ClientProtocol().hooks() : new ServerProtocol().hooks();
    protocol = hooks.protocol();
  }

  void start() throws IOException {
    hooks.start().run();
  }

  /** Checks a record's header, and tells its size and the most application data it can hold. */
  RecordPreview previewInput(byte[] header) throws IOException {
    return protocol.previewInputRecord(header);
  }

  /** Processes one whole record, in place. Returns its application data, if it has any. */
  @Nullable ByteBuffer receive(byte[] record) throws IOException {
    protocol.offerInput(record);
    ByteBuffer data = plaintext;
    plaintext = null;
    return data;
  }

  boolean closeNotifyReceived() {
    return closeNotifyReceived;
  }

  /** Tells how much of the data fits in one record, and the output that it would make. */
  RecordPreview previewOutput(int dataBytes) throws IOException {
    return protocol.previewOutputRecord(dataBytes);
  }

  void send(ByteBuffer heapData) throws IOException {
    protocol.writeApplicationData(
        heapData.array(), heapData.arrayOffset() + heapData.position(), heapData.remaining());
  }

  void sendKeyUpdate() throws IOException {
    hooks.sendKeyUpdate().run();
  }

  void sendCloseNotify() throws IOException {
    hooks.sendCloseNotify().run();
  }

  /** Gives up the handshake, and tells the peer if it has been started. */
  void cancel() throws IOException {
    protocol.close();
  }

  boolean hasOutput() {
    return protocol.getAvailableOutputBytes() > 0;
  }

  /** Moves as many whole records as fit, and returns their size. */
  int drain(ByteBuffer destination) {
    int moved = 0;
    while (hasOutput() && protocol.previewOutputRecord() <= destination.remaining()) {
      moved += protocol.readOutput(destination, protocol.previewOutputRecord());
    }
    return moved;
  }

  /** Frees the output queue, which otherwise stays at twice the largest record ever sent. */
  void trim() {
    hooks.output().shrink();
  }

  private boolean isEstablished() {
    return handshake.established() != null;
  }

  /** Takes application data past BouncyCastle's queue, which would copy it and never shrink. */
  private boolean interceptData(short contentType, byte[] buffer, int offset, int length) {
    if (contentType != ContentType.application_data || !isEstablished()) {
      return false;
    }
    plaintext = ByteBuffer.wrap(buffer, offset, length);
    return true;
  }

  /** BouncyCastle would close both directions; RFC 8446 section 6.1 closes only the sender's. */
  private boolean interceptCloseNotify(short description) {
    if (description != AlertDescription.close_notify || !isEstablished()) {
      return false;
    }
    closeNotifyReceived = true;
    return true;
  }

  /** RFC 8446 section 6: every alert but the two for closure is fatal, whatever level it claims. */
  private short effectiveLevel(short level, short description) {
    boolean closure =
        description == AlertDescription.close_notify
            || description == AlertDescription.user_canceled;
    return handshake.negotiated.version == Version.TLS_1_3 && !closure ? AlertLevel.fatal : level;
  }

  /** BouncyCastle's own refusal is a warning, which a peer could provoke without end. */
  private static TlsFatalAlert renegotiationRefused() {
    return new TlsFatalAlert(AlertDescription.handshake_failure, "Renegotiation is refused");
  }

  private interface Step {
    void run() throws IOException;
  }

  /**
   * Protected members of {@link TlsProtocol}, which only its two subclasses below can reach.
   * BouncyCastle has a base class for each role, so both must override the same three methods.
   */
  private record Hooks(
      TlsProtocol protocol,
      Step start,
      Step sendKeyUpdate,
      Step sendCloseNotify,
      ByteQueue output) {}

  private final class ClientProtocol extends TlsClientProtocol {
    Hooks hooks() {
      return new Hooks(
          this,
          () -> connect(new ClientPeer(handshake)),
          () -> send13KeyUpdate(true),
          () -> raiseAlertWarning(AlertDescription.close_notify, null),
          outputBuffer.getBuffer());
    }

    @Override
    protected void processRecord(short type, byte[] buffer, int offset, int length)
        throws IOException {
      if (!interceptData(type, buffer, offset, length)) {
        super.processRecord(type, buffer, offset, length);
      }
    }

    @Override
    protected void handleAlertMessage(short level, short description) throws IOException {
      if (!interceptCloseNotify(description)) {
        super.handleAlertMessage(effectiveLevel(level, description), description);
      }
    }

    @Override
    protected void refuseRenegotiation() throws IOException {
      throw renegotiationRefused();
    }
  }

  private final class ServerProtocol extends TlsServerProtocol {
    Hooks hooks() {
      return new Hooks(
          this,
          () -> accept(new ServerPeer(handshake, () -> selectedPSK13)),
          () -> send13KeyUpdate(true),
          () -> raiseAlertWarning(AlertDescription.close_notify, null),
          outputBuffer.getBuffer());
    }

    @Override
    protected void processRecord(short type, byte[] buffer, int offset, int length)
        throws IOException {
      if (!interceptData(type, buffer, offset, length)) {
        super.processRecord(type, buffer, offset, length);
      }
    }

    @Override
    protected void handleAlertMessage(short level, short description) throws IOException {
      if (!interceptCloseNotify(description)) {
        super.handleAlertMessage(effectiveLevel(level, description), description);
      }
    }

    @Override
    protected void refuseRenegotiation() throws IOException {
      throw renegotiationRefused();
    }
  }
}
