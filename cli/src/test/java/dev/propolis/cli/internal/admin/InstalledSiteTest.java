package dev.propolis.cli.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.cli.internal.StackFolder;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstalledSiteTest {
  @TempDir Path temp;
  private StackFolder folder;

  @BeforeEach
  void create() throws Exception {
    folder = new StackFolder(temp);
    Files.writeString(folder.caFile(), "server's CA");
    InstalledSite.create(folder, HttpsUrl.parse("https://as.example.org"));
  }

  @Test
  void clientsNeedABroker() {
    assertThatThrownBy(() -> Site.open(folder, null).clientSettings())
        .hasMessageContaining("no broker yet");
    assertThatThrownBy(() -> Site.open(folder, "a").clientSettings())
        .hasMessageContaining("has not set up a");
  }

  @Test
  void onlyClientsOfADevelopmentBrokerAcceptItsTee() throws Exception {
    InstalledSite.open(folder).addBroker("ward", "ward.example.org", 8883, "ward's CA", false);
    assertThat(Site.open(folder, null).clientSettings())
        .contains(Map.entry("tee.accept-development", false));

    InstalledSite.open(folder).addBroker("lab", "lab.example.org", 8883, "lab's CA", true);
    assertThatThrownBy(() -> Site.open(folder, null).clientSettings())
        .hasMessageContaining("--audience: lab, ward");
    assertThat(Site.open(folder, "lab").clientSettings())
        .contains(
            Map.entry("tee.accept-development", true), Map.entry("broker.host", "lab.example.org"));
    assertThat(Site.open(folder, "ward").clientSettings())
        .contains(
            Map.entry("tee.accept-development", false), Map.entry("ca.file", "broker-ward-ca.pem"));
  }
}
