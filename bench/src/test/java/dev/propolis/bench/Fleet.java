package dev.propolis.bench;

import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SealedDevice;
import dev.propolis.it.support.TestStack;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;

/**
 * Many sealed publishers, each a principal of its own, with the topic {@code ward/STATION/NAME}.
 */
final class Fleet implements AutoCloseable {
  private static final int ENROLLING_THREADS = 4;

  final List<SealedDevice> devices = new ArrayList<>();
  private final int stations;

  Fleet(TestStack stack, int port, int size, int stations) throws Exception {
    this.stations = stations;
    SSLContext tls = PemTrust.context(stack.trust());
    ExecutorService threads = Executors.newFixedThreadPool(ENROLLING_THREADS);
    try {
      List<Callable<SealedDevice>> enrolments =
          IntStream.range(0, size)
              .<Callable<SealedDevice>>mapToObj(
                  i ->
                      () ->
                          new SealedDevice(
                              stack.add("bed" + i, topicOf(i)), "ecg", new RawClient(port, tls)))
              .toList();
      for (Future<SealedDevice> device : threads.invokeAll(enrolments)) {
        devices.add(device.get());
      }
    } finally {
      threads.shutdown();
    }
  }

  String topicOf(int device) {
    return "ward/" + device % stations + "/bed" + device;
  }

  @Override
  public void close() throws IOException {
    for (SealedDevice device : devices) {
      device.close();
    }
  }
}
