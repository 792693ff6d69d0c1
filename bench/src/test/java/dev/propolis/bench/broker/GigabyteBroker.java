package dev.propolis.bench.broker;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The stock broker, with the payload buffers that it would choose on a machine with 1 GiB. */
public final class GigabyteBroker {
  private GigabyteBroker() {}

  public static void main(String[] arguments) throws Exception {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    Class<?> settings = Class.forName("com.hivemq.configuration.service.InternalConfigurations");
    for (String buffer : List.of("MEMTABLE", "BLOCK_CACHE")) {
      // The buffer gets the machine's memory divided by this.
      AtomicInteger portion =
          (AtomicInteger)
              settings.getField("PAYLOAD_PERSISTENCE_" + buffer + "_SIZE_PORTION").get(null);
      portion.set((int) ((portion.get() * memory) >> 30));
    }
    Class.forName("com.hivemq.HiveMQServer")
        .getMethod("main", String[].class)
        .invoke(null, (Object) arguments);
  }
}
