package dev.propolis.it.ta;

import dev.propolis.tee.TeeException;
import java.io.IOException;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives a contract test the {@link Tee} of the configured back end. */
final class TeeExtension implements ParameterResolver, AfterEachCallback {
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Tee.class;
  }

  @Override
  public Tee resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return tee(context);
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    tee(context).endTest();
  }

  private static Tee tee(ExtensionContext context) {
    Backend backend =
        context
            .getConfigurationParameter(Backend.PARAMETER, Backend::valueOf)
            .orElse(Backend.SIMULATOR);
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.create(TeeExtension.class))
        .computeIfAbsent(backend, TeeExtension::start, Tee.class);
  }

  private static Tee start(Backend backend) {
    try {
      return new Tee(backend);
    } catch (IOException | TeeException e) {
      throw new IllegalStateException("Cannot start " + backend, e);
    }
  }
}
