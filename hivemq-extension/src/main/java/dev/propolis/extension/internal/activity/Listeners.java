package dev.propolis.extension.internal.activity;

import dev.propolis.extension.internal.config.ListenerCertificates;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import dev.propolis.protocol.internal.wire.Causes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The certificates of the running broker's listeners. HiveMQ takes up a renewed key store by
 * itself.
 */
public final class Listeners implements Supplier<List<ReportedCertificate>> {
  private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);

  private final Path home;
  private boolean hasFailed;

  /** {@code home} is the broker's home folder. */
  public Listeners(Path home) {
    this.home = home;
  }

  @Override
  public List<ReportedCertificate> get() {
    // Where HiveMQ looks, in its order.
    String folder =
        System.getProperty(
            "hivemq.config.folder", System.getenv().getOrDefault("HIVEMQ_CONFIG_FOLDER", "conf"));
    Map<String, String> variables = new HashMap<>(System.getenv());
    System.getProperties()
        .stringPropertyNames()
        .forEach(name -> variables.put(name, System.getProperty(name, "")));
    try {
      return ListenerCertificates.read(home, home.resolve(folder).resolve("config.xml"), variables)
          .stream()
          .map(ReportedCertificate::of)
          .toList();
    } catch (IOException e) {
      if (!hasFailed) {
        LOG.info(
            "Propolis cannot tell the AS when this broker's certificates expire: {}",
            Causes.describe(e));
      }
      hasFailed = true;
      return List.of();
    }
  }
}
