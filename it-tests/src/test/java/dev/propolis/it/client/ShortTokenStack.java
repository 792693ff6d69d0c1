package dev.propolis.it.client;

import dev.propolis.it.support.TestStack;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives tests one stack whose tokens last seconds, whose secrets expire, and which seals {@code
 * sealed/#}.
 */
final class ShortTokenStack implements ParameterResolver {
  static final Duration LIFETIME = Duration.ofSeconds(7);

  private static final class Holder implements AutoCloseable {
    final Path dir = Files.createTempDirectory("propolis-it-");
    final TestStack stack =
        new TestStack(
            dir,
            Map.of("PROPOLIS_SECRETLIFETIME", "10h"),
            "--token-lifetime",
            LIFETIME.toSeconds());

    Holder() throws IOException, ParseException, InterruptedException {
      stack.seal("sealed/#");
    }

    @Override
    public void close() throws IOException {
      stack.close();
      try (Stream<Path> paths = Files.walk(dir)) {
        paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == TestStack.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.GLOBAL)
        .computeIfAbsent(Holder.class, type -> start(), Holder.class)
        .stack;
  }

  private static Holder start() {
    try {
      return new Holder();
    } catch (IOException | ParseException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
