package dev.propolis.it.replicas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.propolis.it.client.Forwarder;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Replicas of the packaged server on a new PostgreSQL, behind a {@link Forwarder}. They borrow a
 * stack's certificate and admin token.
 */
final class Cluster implements AutoCloseable {
  private static final Pattern LISTENING = Pattern.compile("started on port (\\d+) \\(https\\)");

  final Forwarder balancer = new Forwarder();
  final List<Program> replicas = new ArrayList<>();

  private final Path folder;
  private final Path borrowed;
  private Program postgres;
  private int postgresPort;

  Cluster(TestStack stack, Path folder) throws IOException {
    this.folder = folder;
    borrowed = stack.dir.resolve("as");
  }

  /** Starts the replicas at the same moment, on a database that is still empty. */
  void start(int count) throws IOException {
    startPostgres();
    Files.writeString(folder.resolve("master-key"), HexFormat.of().formatHex(Entropy.bytes(32)));
    for (int i = 0; i < count; i++) {
      replicas.add(launch());
    }
    for (Program replica : replicas) {
      replica.awaitOutput("Started AuthorizationServer");
    }
  }

  int port(int replica) throws IOException {
    return Integer.parseInt(
        LISTENING
            .matcher(replicas.get(replica).stdout())
            .results()
            .findFirst()
            .orElseThrow()
            .group(1));
  }

  String adminHeader() throws IOException {
    return "Bearer " + Files.readString(borrowed.resolve("admin-token")).strip();
  }

  @Override
  public void close() throws IOException {
    balancer.close();
    for (Program replica : replicas) {
      replica.handle().destroyForcibly();
      replica.close();
    }
    if (postgres != null) {
      postgres.stdin().close();
      postgres.handle().onExit().join();
      postgres.close();
    }
  }

  private void startPostgres() throws IOException {
    postgresPort = LoopbackPorts.reserveAny();
    String password = Base64Url.encode(Entropy.bytes(24));
    Files.writeString(folder.resolve("password"), password);
    ProcessBuilder script =
        new ProcessBuilder(
            Program.ROOT.resolve("scripts/test-postgres").toString(), "" + postgresPort);
    script.environment().put("PGPASSWORD", password);
    postgres = new Program(script);
    await()
        .atMost(Program.PATIENCE)
        .until(() -> postgres.stdout().contains("ready") || !postgres.handle().isAlive());
    assumeFalse(postgres.output().isEmpty(), "PostgreSQL is not installed");
    assertThat(postgres.output()).startsWith("ready");
  }

  private Program launch() throws IOException {
    return new Program(
        Program.server(
                Program.jdkTool("java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + folder,
                "-jar",
                Program.ROOT.resolve("cli/target/dist/as-server.jar").toString(),
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--server.ssl.certificate=tls.pem",
                "--server.ssl.certificate-private-key=tls-key.pem",
                "--propolis.issuer=" + balancer.url(),
                "--propolis.admin-token-file=admin-token",
                "--propolis.master-key-file=" + folder.resolve("master-key"),
                "--propolis.rate-limit.client=1000000",
                "--propolis.database.url=jdbc:postgresql://127.0.0.1:" + postgresPort + "/postgres",
                "--propolis.database.user=propolis",
                "--propolis.database.password-file=" + folder.resolve("password"))
            .directory(borrowed.toFile()));
  }
}
