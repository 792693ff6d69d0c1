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

/**
 * Gives tests one stack on the simulator, on which {@code sealed/#} is sealed. Each class has it
 * under a {@link Lease}, and so finds no trace of the classes before it.
 */
public class SharedStack implements ParameterResolver {
  /** A subclass that starts its stack differently has one of its own. */
  protected TestStack start(Path dir) throws IOException, ParseException {
    return new TestStack(dir);
  }

  /** Keeps a stack from one lease to the next, and replaces one that cannot be handed on. */
  private final class Holder implements AutoCloseable {
    private TestStack stack;

    Lease lease(Class<?> tenant) {
      try {
        if (stack == null) {
          // A space and a semicolon show paths that are not quoted or escaped.
          stack = start(Files.createTempDirectory("propolis it;"));
          stack.seal("sealed/#");
        }
        return new Lease(stack, new Names(SharedStack.this.getClass(), tenant), this);
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public void close() throws IOException {
      if (stack == null) {
        return;
      }
      Path dir = stack.dir;
      stack.close();
      stack = null;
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
    Holder holder =
        context
            .getStore(
                ExtensionContext.StoreScope.LAUNCHER_SESSION, ExtensionContext.Namespace.GLOBAL)
            .computeIfAbsent(getClass(), type -> new Holder(), Holder.class);
    ExtensionContext tenant = outermostClass(context);
    return tenant
        .getStore(ExtensionContext.Namespace.create(Lease.class))
        .computeIfAbsent(
            getClass(), type -> holder.lease(tenant.getRequiredTestClass()), Lease.class)
        .stack;
  }

  private static ExtensionContext outermostClass(ExtensionContext context) {
    return context
        .getParent()
        .filter(parent -> parent.getTestClass().isPresent())
        .map(SharedStack::outermostClass)
        .orElse(context);
  }
}
