package dev.propolis.extension;

import com.hivemq.extension.sdk.api.ExtensionMain;
import com.hivemq.extension.sdk.api.parameter.ExtensionStartInput;
import com.hivemq.extension.sdk.api.parameter.ExtensionStartOutput;
import com.hivemq.extension.sdk.api.parameter.ExtensionStopInput;
import com.hivemq.extension.sdk.api.parameter.ExtensionStopOutput;
import com.hivemq.extension.sdk.api.services.Services;
import dev.propolis.extension.internal.RunningExtension;
import dev.propolis.extension.internal.ace.RefusingAuthenticator;
import dev.propolis.extension.internal.ace.StrangerCheck;
import dev.propolis.extension.internal.config.StartException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * ACE authentication and authorization, and sealed topics, for HiveMQ.
 *
 * <p>The broker drops an extension whose start fails, and an allow-all extension would then admit
 * everyone. So this one always starts, and refuses every client until it is wholly set up.
 */
public final class PropolisExtension implements ExtensionMain {
  private static final Logger LOG = LoggerFactory.getLogger(PropolisExtension.class);

  private volatile @Nullable RunningExtension running;

  /** Called by the broker. */
  public PropolisExtension() {}

  @Override
  public void extensionStart(ExtensionStartInput input, ExtensionStartOutput output) {
    Services.securityRegistry()
        .setEnhancedAuthenticatorProvider(
            unused -> {
              RunningExtension current = running;
              return current == null ? new RefusingAuthenticator() : current.newAuthenticator();
            });
    Services.initializerRegistry().setClientInitializer(new StrangerCheck());
    try {
      running =
          RunningExtension.start(
              input.getExtensionInformation().getExtensionHomeFolder().toPath(),
              input.getServerInformation().getHomeFolder().toPath(),
              input.getServerInformation().getDataFolder().toPath(),
              Services.metricRegistry());
    } catch (StartException e) {
      LOG.error("Propolis refuses every client: {}", e.getMessage());
    } catch (Throwable e) {
      LOG.error("Propolis refuses every client: it failed to start", e);
    }
  }

  @Override
  public void extensionStop(ExtensionStopInput input, ExtensionStopOutput output) {
    RunningExtension current = running;
    running = null;
    if (current != null) {
      current.close();
    }
  }
}
