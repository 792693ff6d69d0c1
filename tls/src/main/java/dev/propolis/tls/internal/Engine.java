package dev.propolis.tls.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSession;
import org.bouncycastle.tls.RecordPreview;
import org.jspecify.annotations.Nullable;

/**
 * The {@link SSLEngine} state machine. It has no delegated tasks: key and trust managers run on the
 * thread that calls {@code unwrap}, under the engine's lock.
 *
 * <p>Any failure closes both directions and throws {@link SSLException} once. The alert for the
 * peer is then the last thing that {@code wrap} produces.
 */
class Engine extends ConfigurableEngine {
  final Shared shared;
  private @Nullable Session placeholder;
  private @Nullable Handshake handshake;

  /** Null before the handshake, and again after the last output, which lets the keys go. */
  private @Nullable Transport transport;

  private boolean inboundClosed;
  private boolean outboundClosed;

  /** Set by the last record sent. No alert may follow a close_notify (RFC 8446 section 6.1). */
  private boolean outboundDone;

  private boolean finishReported;
  private boolean failureReported;

  Engine(Shared shared, Settings settings, @Nullable String host, int port) {
    super(settings, host, port);
    this.shared = shared;
  }

  /** After the handshake this updates the keys on TLS 1.3, as JSSE does, and is refused on 1.2. */
  @Override
  public synchronized void beginHandshake() throws SSLException {
    if (inboundClosed || outboundClosed) {
      throw new SSLException("The engine is closed");
    }
    if (handshake == null || transport == null || !finishReported) {
      startIfNew();
    } else if (handshake.negotiated.version == Version.TLS_1_2) {
      throw new SSLHandshakeException("Renegotiation is refused");
    } else {
      try {
        transport.sendKeyUpdate();
      } catch (IOException | RuntimeException e) {
        throw fail(e);
      }
    }
  }

  private void startIfNew() throws SSLException {
    if (handshake != null || inboundClosed || outboundClosed) {
      return;
    }
    try {
      handshake = new Handshake(this, shared, freezeSettings());
      transport = new Transport(handshake);
      transport.start();
    } catch (IOException | RuntimeException e) {
      throw fail(e);
    }
  }

  @Override
  public synchronized SSLEngineResult wrap(
      ByteBuffer[] sources, int offset, int length, ByteBuffer destination) throws SSLException {
    Buffers data = new Buffers(sources, offset, length);
    Buffers.requireWritable(destination);
    startIfNew();
    if (transport == null || isOutboundDone()) {
      return result(Status.CLOSED, 0, 0);
    }
    try {
      return wrap(transport, data, destination);
    } catch (IOException | RuntimeException e) {
      throw fail(e);
    }
  }

  private SSLEngineResult wrap(Transport tls, Buffers data, ByteBuffer destination)
      throws IOException {
    int consumed = 0;
    if (!tls.hasOutput() && established() != null && data.remaining() > 0) {
      RecordPreview next = tls.previewOutput(data.remaining());
      if (next.getRecordSize() > destination.remaining()) {
        return result(Status.BUFFER_OVERFLOW, 0, 0);
      }
      consumed = next.getContentLimit();
      tls.send(data.take(consumed));
    }
    int produced = tls.drain(destination);
    if (produced == 0 && tls.hasOutput()) {
      return result(Status.BUFFER_OVERFLOW, 0, 0);
    }
    // Netty hands over one record at a time, and a full one is seldom the last.
    if (data.remaining() == 0 && consumed < Transport.MAX_DATA_BYTES) {
      tls.trim();
    }
    if (outboundClosed && !tls.hasOutput()) {
      outboundDone = true;
    }
    return result(isOutboundDone() ? Status.CLOSED : Status.OK, consumed, produced);
  }

  @Override
  public synchronized SSLEngineResult unwrap(
      ByteBuffer source, ByteBuffer[] destinations, int offset, int length) throws SSLException {
    Buffers.requirePresent(source);
    Buffers room = new Buffers(destinations, offset, length);
    room.requireWritable();
    startIfNew();
    if (transport == null || inboundClosed) {
      if (established() == null && !failureReported) {
        // Netty reads any NOT_HANDSHAKING result of an unwrap as a successful handshake.
        throw fail(new SSLHandshakeException("The engine was closed during the handshake"));
      }
      return result(Status.CLOSED, 0, 0);
    }
    try {
      return unwrap(transport, source, room);
    } catch (IOException | RuntimeException e) {
      throw fail(e);
    }
  }

  private SSLEngineResult unwrap(Transport tls, ByteBuffer source, Buffers room)
      throws IOException {
    if (source.remaining() < Transport.HEADER_BYTES) {
      return result(Status.BUFFER_UNDERFLOW, 0, 0);
    }
    byte[] header = new byte[Transport.HEADER_BYTES];
    source.get(source.position(), header);
    RecordPreview next = tls.previewInput(header);
    if (next.getRecordSize() > source.remaining()) {
      return result(Status.BUFFER_UNDERFLOW, 0, 0);
    }
    if (next.getContentLimit() > room.remaining()) {
      return result(Status.BUFFER_OVERFLOW, 0, 0);
    }
    // Always a copy: the record is decrypted in place, and the source is the caller's.
    byte[] record = new byte[next.getRecordSize()];
    source.get(record);
    ByteBuffer data = tls.receive(record);
    int produced = 0;
    if (data != null) {
      produced = data.remaining();
      room.put(data);
    }
    if (tls.closeNotifyReceived()) {
      inboundClosed = true;
      // RFC 5246 section 7.2.1: TLS 1.2 has no half-close.
      if (Objects.requireNonNull(handshake).negotiated.version == Version.TLS_1_2) {
        closeOutbound();
      }
    }
    return result(inboundClosed ? Status.CLOSED : Status.OK, record.length, produced);
  }

  private SSLEngineResult result(Status status, int consumed, int produced) {
    releaseIfDone();
    HandshakeStatus next = getHandshakeStatus();
    if (next == HandshakeStatus.NOT_HANDSHAKING
        && status == Status.OK
        && established() != null
        && !finishReported) {
      finishReported = true;
      next = HandshakeStatus.FINISHED;
    }
    return new SSLEngineResult(status, next, consumed, produced);
  }

  private void releaseIfDone() {
    if (inboundClosed && isOutboundDone()) {
      transport = null;
    }
  }

  private SSLException fail(Exception cause) {
    inboundClosed = true;
    outboundClosed = true;
    failureReported = true;
    releaseIfDone();
    Session session = established();
    if (session != null) {
      session.invalidate();
    }
    if (cause instanceof SSLException ours) {
      return ours;
    }
    String message = Objects.toString(cause.getMessage(), cause.getClass().getSimpleName());
    SSLException failure =
        session == null ? new SSLHandshakeException(message) : new SSLException(message);
    failure.initCause(cause);
    return failure;
  }

  @Override
  public synchronized void closeOutbound() {
    if (outboundClosed) {
      return;
    }
    outboundClosed = true;
    try {
      if (established() == null) {
        inboundClosed = true;
        if (transport != null) {
          transport.cancel();
        }
      } else if (transport != null) {
        transport.sendCloseNotify();
      }
    } catch (IOException | RuntimeException e) {
      // This method cannot throw. The peer finds the connection truncated, which is the truth.
      inboundClosed = true;
    }
    releaseIfDone();
  }

  @Override
  public synchronized void closeInbound() throws SSLException {
    if (inboundClosed) {
      return;
    }
    inboundClosed = true;
    if (established() == null) {
      closeOutbound();
    }
    releaseIfDone();
    if (handshake != null) {
      // JSSE's wording, by which Netty knows not to log a peer that merely hung up.
      throw new SSLException("closing inbound before receiving peer's close_notify");
    }
  }

  @Override
  public synchronized boolean isInboundDone() {
    return inboundClosed;
  }

  @Override
  public synchronized boolean isOutboundDone() {
    return outboundClosed && !hasOutput();
  }

  private boolean hasOutput() {
    return transport != null && !outboundDone && transport.hasOutput();
  }

  @Override
  public synchronized HandshakeStatus getHandshakeStatus() {
    if (hasOutput()) {
      return HandshakeStatus.NEED_WRAP;
    }
    return isHandshaking() ? HandshakeStatus.NEED_UNWRAP : HandshakeStatus.NOT_HANDSHAKING;
  }

  private boolean isHandshaking() {
    return handshake != null && established() == null && !inboundClosed;
  }

  private @Nullable Session established() {
    return handshake == null ? null : handshake.established();
  }

  @Override
  public @Nullable Runnable getDelegatedTask() {
    return null;
  }

  @Override
  public synchronized SSLSession getSession() {
    SSLSession session = established();
    if (session != null) {
      return session;
    }
    if (placeholder == null) {
      placeholder = new Session(new Negotiated(), getPeerHost(), getPeerPort());
    }
    return placeholder;
  }

  @Override
  public synchronized @Nullable SSLSession getHandshakeSession() {
    return handshake != null && isHandshaking() ? handshake.session : null;
  }

  @Override
  public synchronized @Nullable String getApplicationProtocol() {
    return handshake != null && established() != null
        ? handshake.negotiated.applicationProtocol
        : null;
  }

  @Override
  public synchronized @Nullable String getHandshakeApplicationProtocol() {
    return handshake != null && isHandshaking() ? handshake.negotiated.applicationProtocol : null;
  }
}
