package dev.propolis.extension.internal.hivemq;

import dev.propolis.extension.internal.config.StartException;

/**
 * The adapters' checks of HiveMQ's internals. They need no running broker, so the doctor runs them
 * too.
 */
public final class HiveMqFit {
  private HiveMqFit() {}

  public static void check() throws StartException {
    BrokerAdapter.checkFit();
    QueueAdapter.checkFit();
  }
}
