package dev.propolis.client.internal;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.interfaces.ECPublicKey;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A CA, a broker and a server, and a properties file in a folder of its own to reach them with. */
public abstract class ScriptedPeers {
  /** What a client is told when it has come as far as CONNECT. */
  protected static final String REACHED_THE_BROKER = "the broker refuses the connection";

  protected static final String ACCOUNT = "client.id=me\nclient.secret=old-secret\n";

  @TempDir protected Path dir;
  protected TestCa ca;
  protected TestCa.Identity brokerIdentity;
  protected ScriptedBroker broker;
  protected ScriptedServer server;

  @BeforeEach
  void startPeers() throws Exception {
    ca = new TestCa();
    Files.writeString(dir.resolve("ca.pem"), ca.pem());
    brokerIdentity = ca.issue("localhost");
    broker = new ScriptedBroker(brokerIdentity);
    server = new ScriptedServer(ca.issue(TestCa.LOOPBACK));
  }

  @AfterEach
  void stopPeers() throws IOException {
    broker.close();
    server.close();
  }

  protected void replaceServer(TestCa.Identity identity) throws Exception {
    server.close();
    server = new ScriptedServer(identity);
  }

  protected void replaceBroker(ScriptedBroker other) throws IOException {
    broker.close();
    broker = other;
  }

  /** Has the server name this key as the broker's. */
  protected void pin(TestCa.Identity identity) {
    JWK key = new ECKey.Builder(Curve.P_256, (ECPublicKey) identity.keys().getPublic()).build();
    server.tampering = answer -> answer.put("rs_cnf", Map.of("jwk", key.toJSONObject()));
  }

  /** Writes a file that names the broker, and has these lines. */
  protected Path file(String lines) throws IOException {
    return Files.writeString(
        dir.resolve("me.properties"),
        "broker.host=localhost\nbroker.port=" + broker.port() + "\n" + lines);
  }

  /** Writes a file that also names the server and trusts the CA. */
  protected Path usualFile(String lines) throws IOException {
    return file("as.url=" + server.url() + "\nca.file=ca.pem\n" + lines);
  }

  protected static PropolisException failureOf(Path file) {
    return catchThrowableOfType(
        PropolisException.class,
        () -> {
          try (PropolisClient client = PropolisClient.builder(file).build()) {
            client.connect();
          }
        });
  }
}
