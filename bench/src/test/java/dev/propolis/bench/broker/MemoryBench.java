package dev.propolis.bench.broker;

import dev.propolis.bench.Machine;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.it.support.Program;
import dev.propolis.protocol.ProtectionLevel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where the broker's resident memory ends, under more traffic than its payload buffers hold. */
class MemoryBench {
  private static final Path BOARD_SETTINGS = Program.ROOT.resolve("docker/systemd/hivemq-1gb.conf");
  private static final int SIZE = 16 << 10;
  private static final int MESSAGES_PER_FLOOD = 2048;
  private static final int FLOODS_PER_SAMPLE = 8;
  private static final int SAMPLES = 12;

  @Test
  void residentMemoryLevelsOff(@TempDir Path dir) throws Exception {
    try (Site site = new Site(dir)) {
      site.ours.stop();
      site.ours.environment.clear();
      site.ours.heap("256m").start();
      sample(site, "this machine, a heap of 256 MB");

      site.ours.stop();
      Pattern.compile("Environment=\"(\\w+)=(.*)\"")
          .matcher(Files.readString(BOARD_SETTINGS))
          .results()
          .forEach(setting -> site.ours.environment.put(setting.group(1), setting.group(2)));
      site.ours.start(GigabyteBroker.class);
      sample(site, "as on a board with 1 GB");
    }
  }

  private static void sample(Site site, String name) throws Exception {
    site.ours.awaitFeed();
    List<Double> megabytes = new ArrayList<>();
    try (Traffic traffic =
        new Traffic(Party.of(site, ProtectionLevel.SEALED), List.of("sealed/bulk"), 1, SIZE, 1)) {
      while (megabytes.size() < SAMPLES) {
        for (int i = 0; i < FLOODS_PER_SAMPLE; i++) {
          traffic.flood(MESSAGES_PER_FLOOD);
        }
        megabytes.add(Machine.residentBytes(site.ours.process().handle()) / 1e6);
      }
    }
    Results.figure("memory", name, "MB resident, after each 256 MiB", new Samples(megabytes));
  }
}
