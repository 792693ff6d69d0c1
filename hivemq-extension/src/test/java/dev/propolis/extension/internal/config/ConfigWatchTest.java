package dev.propolis.extension.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigWatchTest {
  @TempDir Path home;
  private final List<ExtensionConfig> applied = new ArrayList<>();
  private final MetricRegistry metrics = new MetricRegistry();
  private String good;
  private ConfigWatch watch;

  @BeforeEach
  void start() throws Exception {
    good = ConfigFileTest.example();
    Files.writeString(Files.createDirectories(home.resolve("conf")).resolve("config.xml"), good);
    watch = new ConfigWatch(home, ConfigFile.read(home), applied::add, metrics);
    watch.look();
  }

  private void save(String file, String text) throws IOException {
    Files.writeString(home.resolve("conf").resolve(file), text);
    watch.look();
    watch.look();
  }

  @Test
  void editsOfValuesAndOfTheCaFileApplyOnce() throws Exception {
    save("config.xml", good + "<!-- a remark -->");
    assertThat(applied).isEmpty();

    save("config.xml", good.replace("the-brokers-secret", "new"));
    save("ca.pem", "another");

    assertThat(applied).extracting(ExtensionConfig::brokerSecret).containsExactly("new", "new");
  }

  @ParameterizedTest
  @CsvSource({
    "</broker>, ''",
    "ward-3, ward-4",
    "as.example.org, as.example.net",
    "optee<, simulator<",
    "<broker>, <broker><bind-client-id>false</bind-client-id>"
  })
  void anEditThatIsBrokenOrNeedsARestartChangesNothing(String before, String after)
      throws Exception {
    String newSecret = good.replace("the-brokers-secret", "new");

    save("config.xml", newSecret.replace(before, after));

    assertThat(applied).isEmpty();
    assertThat(metrics.counter("propolis.config.refusals").getCount()).isEqualTo(1);
    save("config.xml", newSecret);
    assertThat(applied).hasSize(1);
  }
}
