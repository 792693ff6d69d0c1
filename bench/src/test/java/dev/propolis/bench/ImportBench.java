package dev.propolis.bench;

import dev.propolis.it.cli.PumpRole;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code admin client import} as an operator runs it, on a server that has just started. */
class ImportBench {
  private static final int CLIENTS = 10_000;

  @Test
  void tenThousandClientsIntoTheEmbeddedDatabase(@TempDir Path dir) throws Exception {
    Path fleet =
        Files.writeString(
            dir.resolve("fleet.csv"),
            IntStream.range(0, CLIENTS)
                .mapToObj(i -> "pump-%d,pump,%d,orders/pump-%d\n".formatted(i, i % 40, i))
                .collect(Collectors.joining("", "name,roles,attr.ward,subscribe\n", "")));
    try (TestStack stack = new TestStack(dir.resolve("stack"))) {
      PumpRole.add(stack, "ward");
      stack.seal("ward/#");

      long start = System.nanoTime();
      Program.propolis("admin", "--dir", stack.dir, "client", "import", fleet).succeeded();
      double seconds = (System.nanoTime() - start) / 1e9;

      try (Stream<Path> files = Files.walk(stack.dir.resolve("as"))) {
        long bytes =
            files
                .filter(file -> file.toString().endsWith(".mv.db"))
                .mapToLong(file -> file.toFile().length())
                .sum();
        Results.add(
            String.format(
                Locale.ROOT,
                "import of %d clients: %.0f a second, database %.1f MB",
                CLIENTS,
                CLIENTS / seconds,
                bytes / 1e6));
      }
    }
  }
}
