package dev.propolis.bench.broker;

import dev.propolis.bench.Machine;
import dev.propolis.bench.Plan;
import dev.propolis.bench.Samples;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.TestStack;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/**
 * An authorization server and two stock brokers with the same settings: one has Propolis, and the
 * other admits everyone. Topics under {@code sealed/} and {@code e2e/} have those levels.
 */
final class Site implements AutoCloseable {
  /** HiveMQ's default of 10 would make a lone publisher measure round trips, and not work. */
  static final int RECEIVE_MAXIMUM = 256;

  final TestStack stack;
  final BrokerCopy ours;
  final BrokerCopy unchecked;
  final SSLContext tls;
  final int plainPort = LoopbackPorts.reserveAny();
  private final AtomicInteger principals = new AtomicInteger();
  private final TrustManager[] trust;

  Site(Path dir) throws Exception {
    stack = new TestStack(dir.resolve("stack"), Map.of("PROPOLIS_RATELIMIT_CLIENT", "100000"));
    trust = stack.trust();
    tls = PemTrust.context(trust);
    stack.seal("sealed/#");
    stack.api("PUT", "/protections", "filter", "e2e/#", "level", "e2e");
    ours = prepare(dir.resolve("ours"));
    unchecked = prepare(dir.resolve("unchecked")).unchecked(plainPort);
    if (Plan.ON_BOARD) {
      ours.configure(">simulator<", ">optee<");
    }
    ours.start();
    if (Plan.ON_BOARD) {
      String key =
          Pattern.compile("relay on OP-TEE has the public key (\\S+)")
              .matcher(ours.process().output())
              .results()
              .findFirst()
              .orElseThrow()
              .group(1);
      stack.api(
          "PUT",
          "/brokers/" + stack.get("audience") + "/tee",
          "public_key",
          key,
          "back_end",
          "optee-development",
          "replace_device",
          true);
    }
    ours.awaitFeed();
  }

  /** Returns a new client that may publish and subscribe under the filters. */
  Principal add(String... filters) throws Exception {
    return stack.add("client" + principals.incrementAndGet(), filters);
  }

  /** A context of its own has no session that the JDK could resume, as it would with the peer. */
  RawClient connectAfresh(int port) throws IOException {
    return new RawClient(port, PemTrust.context(trust));
  }

  /** Returns the same side, but one that starts only when both brokers and this JVM are idle. */
  Samples.Side whenIdle(Samples.Side side) {
    return () -> {
      awaitIdle();
      return side.measure();
    };
  }

  void awaitIdle() throws InterruptedException {
    Machine.awaitIdle(
        List.of(ours.process().handle(), unchecked.process().handle(), ProcessHandle.current()));
  }

  private BrokerCopy prepare(Path home) throws IOException {
    BrokerCopy broker = new BrokerCopy(stack, home).heap("1500m");
    // A heap that is still growing would add page faults to some rounds.
    broker.environment.put("JDK_JAVA_OPTIONS", "-Xms1500m -XX:+AlwaysPreTouch");
    Path config = home.resolve("conf/config.xml");
    Files.writeString(
        config,
        Files.readString(config)
            .replace(
                "<mqtt>",
                "<mqtt><receive-maximum><server-receive-maximum>"
                    + RECEIVE_MAXIMUM
                    + "</server-receive-maximum></receive-maximum>"));
    return broker;
  }

  @Override
  public void close() throws IOException {
    try (stack;
        ours) {
      unchecked.close();
    }
  }
}
