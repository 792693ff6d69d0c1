package dev.propolis.client.internal;

import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.ServerHint;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;

/** Refuses every CONNECT, with a hint. */
public final class ScriptedBroker extends TlsListener {
  /** For each CONNECT, the connection's ALPN protocol and SNI names. */
  public final List<String> connections = new CopyOnWriteArrayList<>();

  public volatile ServerHint hint =
      new ServerHint("https://127.0.0.1:1/token", Optional.empty(), Optional.empty());
  public volatile RefusalReason reason = RefusalReason.NO_TOKEN;

  public ScriptedBroker(TestCa.Identity identity) throws Exception {
    this(identity, null);
  }

  public ScriptedBroker(TestCa.Identity identity, TrustManager[] clientTrust) throws Exception {
    super(identity, clientTrust);
  }

  @Override
  protected void serve(SSLSocket socket) throws IOException {
    if (socket.getInputStream().read() < 0) {
      return;
    }
    List<String> names =
        ((ExtendedSSLSession) socket.getSession())
            .getRequestedServerNames().stream()
                .map(name -> ((SNIHostName) name).getAsciiName())
                .toList();
    connections.add(socket.getApplicationProtocol() + " " + names);
    byte[] properties =
        new WireWriter()
            .bytes(new byte[] {0x26})
            .text16(ServerHint.PROPERTY)
            .text16(hint.toJson())
            .bytes(new byte[] {0x26})
            .text16(RefusalReason.PROPERTY)
            .text16(reason.label())
            .toByteArray();
    byte[] body =
        new WireWriter()
            .bytes(new byte[] {0, (byte) 0x87})
            .bytes(withLength(properties))
            .toByteArray();
    socket
        .getOutputStream()
        .write(new WireWriter().bytes(new byte[] {0x20}).bytes(withLength(body)).toByteArray());
    socket.getInputStream().transferTo(OutputStream.nullOutputStream());
  }

  private static byte[] withLength(byte[] bytes) {
    byte[] length =
        bytes.length < 128
            ? new byte[] {(byte) bytes.length}
            : new byte[] {(byte) (bytes.length | 0x80), (byte) (bytes.length >> 7)};
    return new WireWriter().bytes(length).bytes(bytes).toByteArray();
  }
}
