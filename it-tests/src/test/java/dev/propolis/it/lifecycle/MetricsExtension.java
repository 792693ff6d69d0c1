package dev.propolis.it.lifecycle;

import com.codahale.metrics.Counting;
import com.codahale.metrics.Gauge;
import com.hivemq.extension.sdk.api.ExtensionMain;
import com.hivemq.extension.sdk.api.parameter.ExtensionStartInput;
import com.hivemq.extension.sdk.api.parameter.ExtensionStartOutput;
import com.hivemq.extension.sdk.api.parameter.ExtensionStopInput;
import com.hivemq.extension.sdk.api.parameter.ExtensionStopOutput;
import com.hivemq.extension.sdk.api.services.Services;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Stands for a monitoring extension: it keeps Propolis's metrics in a file in its own folder. */
public final class MetricsExtension implements ExtensionMain {
  @Override
  public void extensionStart(ExtensionStartInput input, ExtensionStartOutput output) {
    Path file =
        input.getExtensionInformation().getExtensionHomeFolder().toPath().resolve("metrics");
    var unused =
        Services.extensionExecutorService()
            .scheduleWithFixedDelay(() -> write(file), 0, 200, TimeUnit.MILLISECONDS);
  }

  private static void write(Path file) {
    List<String> lines = new ArrayList<>();
    Services.metricRegistry()
        .getMetrics()
        .forEach(
            (name, metric) -> {
              if (name.startsWith("propolis.")) {
                lines.add(
                    name
                        + "="
                        + (metric instanceof Counting counted
                            ? counted.getCount()
                            : ((Gauge<?>) metric).getValue()));
              }
            });
    try {
      Files.write(file, lines);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void extensionStop(ExtensionStopInput input, ExtensionStopOutput output) {}
}
