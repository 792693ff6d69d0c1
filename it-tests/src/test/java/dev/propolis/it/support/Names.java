package dev.propolis.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Records which class has used each name, across the forks of one run. A name cannot be registered
 * twice, so two classes that share one would fail only when they met on a stack. This fails them in
 * every order.
 */
final class Names {
  private static final Path RECORDS =
      Program.ROOT
          .resolve("it-tests/target/names")
          .resolve(System.getProperty("propolis.run", "pid-" + ProcessHandle.current().pid()));

  private final Path folder;
  private final Path tenant;

  Names(Class<?> kindOfStack, Class<?> tenant) {
    folder = RECORDS.resolve(kindOfStack.getName());
    this.tenant = Path.of(tenant.getName());
  }

  /** {@code entries} are from one of the admin API's listings. */
  void claim(String kind, List<Map<String, Object>> entries) throws IOException {
    for (Map<String, Object> entry : entries) {
      Path record = Files.createDirectories(folder).resolve(kind + " " + entry.get("name"));
      try {
        // A link is made with its content in one step, so another fork never sees half of it.
        Files.createSymbolicLink(record, tenant);
      } catch (FileAlreadyExistsException e) {
        assertThat(Files.readSymbolicLink(record).toString())
            .as("the one class that has a %s", record.getFileName())
            .isEqualTo(tenant.toString());
      }
    }
  }
}
