package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.store.Database;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The real server, in this JVM, with a clock that the test controls. */
final class TestServer implements AutoCloseable {
  final Api api;
  final TestClock clock;
  private final ConfigurableApplicationContext context;

  TestServer(Path folder) throws Exception {
    this(new Installation(folder), new TestClock());
  }

  TestServer(Installation installation, TestClock clock, Class<?>... additions) throws Exception {
    this.clock = clock;
    SpringApplication application = AuthorizationServer.application(clock);
    application.addPrimarySources(List.of(additions));
    application.setRegisterShutdownHook(false);
    context = application.run(installation.argument());
    api =
        new Api(
            installation,
            context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
  }

  /** Returns the message of the bad setting that stops this installation. */
  static String failureToStart(Installation installation) {
    Throwable cause =
        NestedExceptionUtils.getMostSpecificCause(
            assertThrows(
                RuntimeException.class,
                () -> new TestServer(installation, new TestClock()).close()));
    assertThat(cause).isInstanceOf(BadSettingException.class);
    return cause.getMessage();
  }

  JdbcClient database() {
    return context.getBean(JdbcClient.class);
  }

  /** Whether a request stands in line behind another's transaction. */
  boolean isAWriterWaiting() throws Exception {
    if (Postgres.isChosen()) {
      return database()
          .sql("SELECT COUNT(*) > 0 FROM pg_locks WHERE NOT granted")
          .query(Boolean.class)
          .single();
    }
    Database embedded = context.getBean(Database.class);
    Field writers = embedded.getClass().getDeclaredField("writers");
    writers.setAccessible(true);
    return ((ReentrantLock) writers.get(embedded)).hasQueuedThreads();
  }

  <T> T bean(String name, Class<T> type) {
    return context.getBean(name, type);
  }

  int managementPort() {
    return context.getEnvironment().getRequiredProperty("local.management.port", Integer.class);
  }

  /** Returns a table whose column {@code X} holds the numbers from 1 to {@code last}. */
  static String numbers(int last) {
    return Postgres.isChosen()
        ? "generate_series(1, " + last + ") AS numbers (X)"
        : "SYSTEM_RANGE(1, " + last + ")";
  }

  /** Sends a request for the feed, and returns once the server is reading the feed for it. */
  <T> T awaitFeedReading(Supplier<T> request) throws Exception {
    CompletableFuture<Void> read = new CompletableFuture<>();
    clock.afterNextReading(() -> read.complete(null));
    T pending = request.get();
    read.get(1, TimeUnit.MINUTES);
    return pending;
  }

  @Override
  public void close() {
    context.close();
  }
}
