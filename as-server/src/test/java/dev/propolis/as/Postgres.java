package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A database of its own in the PostgreSQL server that this JVM's tests share. */
record Postgres(String name) {
  static final String USER = "propolis";
  static final String PASSWORD = Base64Url.encode(Entropy.bytes(24));

  private static final AtomicInteger DATABASES = new AtomicInteger();
  private static final String SCRIPT = "../scripts/test-postgres";
  private static final int NOT_INSTALLED = 3;

  /** It ends the server when its input does, and so with this JVM. */
  @SuppressWarnings("UnusedVariable")
  private static Process script;

  private static int port;
  private static Path programs;

  /** Whether this is the run of the tests on PostgreSQL. */
  static boolean isChosen() {
    return "postgresql".equals(System.getProperty("propolis.test.database"));
  }

  static Postgres create() throws Exception {
    return create("");
  }

  static Postgres create(String options) throws Exception {
    start();
    Postgres database = new Postgres("test" + DATABASES.incrementAndGet());
    administer("CREATE DATABASE " + database.name() + " " + options);
    return database;
  }

  static void administer(String sql) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection(new Postgres("postgres").url(), USER, PASSWORD);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  String url() {
    return "jdbc:postgresql://" + Installation.LOOPBACK + ":" + port + "/" + name;
  }

  /** Runs one of PostgreSQL's client programs on this database. */
  void run(String program, String... arguments) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(programs.resolve(program).toString(), "--dbname=" + name);
    builder.command().addAll(List.of(arguments));
    builder
        .environment()
        .putAll(
            Map.of(
                "PGHOST",
                Installation.LOOPBACK,
                "PGPORT",
                "" + port,
                "PGUSER",
                USER,
                "PGPASSWORD",
                PASSWORD));
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  private static synchronized void start() throws Exception {
    if (programs != null) {
      return;
    }
    Server shared = Server.start();
    script = shared.script();
    port = shared.port();
    programs = shared.programs();
  }

  /** A run of the script. */
  record Server(Process script, int port, Path programs) implements AutoCloseable {
    static Server start(String... options) throws Exception {
      int port = LoopbackPorts.reserveAny();
      ProcessBuilder builder = new ProcessBuilder(SCRIPT, "" + port).redirectErrorStream(true);
      builder.command().addAll(List.of(options));
      builder.environment().put("PGPASSWORD", PASSWORD);
      Process script = builder.start();
      String line = script.inputReader(UTF_8).readLine();
      assumeFalse(line == null && script.waitFor() == NOT_INSTALLED, "PostgreSQL is not installed");
      assertThat(line).startsWith("ready ");
      return new Server(script, port, Path.of(line.substring("ready ".length())));
    }

    @Override
    public void close() throws IOException {
      script.getOutputStream().close();
      script.onExit().join();
    }
  }
}
