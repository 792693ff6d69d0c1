package dev.propolis.it.support;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives tests one stack on the simulator, on which {@code sealed/#} is sealed. */
public class SharedStack implements ParameterResolver {
  /** A subclass that starts its stack differently has one of its own. */
  protected TestStack start(Path dir) throws IOException, ParseException {
    return new TestStack(dir);
  }

  private final class Holder implements AutoCloseable {
    // A space and a semicolon show paths that are not quoted or escaped.
    final Path dir = Files.createTempDirectory("propolis it;");
    final TestStack stack = start(dir);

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
    // With several forks, each class is run by itself within its fork's session.
    return context
        .getStore(ExtensionContext.StoreScope.LAUNCHER_SESSION, ExtensionContext.Namespace.GLOBAL)
        .computeIfAbsent(getClass(), type -> hold(), Holder.class)
        .stack;
  }

  private Holder hold() {
    try {
      return new Holder();
    } catch (IOException | ParseException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
