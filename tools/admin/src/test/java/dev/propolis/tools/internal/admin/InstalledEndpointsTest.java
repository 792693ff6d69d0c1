package dev.propolis.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.StackFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstalledEndpointsTest {
  @TempDir Path temp;
  private StackFolder folder;

  @BeforeEach
  void create() throws Exception {
    folder = new StackFolder(temp);
    Files.writeString(folder.caFile(), PrivateCa.pem(new PrivateCa("server").certificate()));
    InstalledEndpoints.create(folder, HttpsUrl.parse("https://as.example.org"));
  }

  @Test
  void clientsNeedABroker() {
    assertThatThrownBy(() -> Endpoints.open(folder, null).clientSettings())
        .hasMessageContaining("no broker yet");
    assertThatThrownBy(() -> Endpoints.open(folder, "a").clientSettings())
        .hasMessageContaining("has not set up a");
  }

  @Test
  void onlyClientsOfADevelopmentBrokerAcceptItsTee() throws Exception {
    InstalledEndpoints.open(folder).addBroker("ward", "ward.example.org", 8883, "ward's CA", false);
    assertThat(Endpoints.open(folder, null).clientSettings())
        .contains(Map.entry("tee.accept-development", false));

    InstalledEndpoints.open(folder).addBroker("lab", "lab.example.org", 8883, "lab's CA", true);
    assertThatThrownBy(() -> Endpoints.open(folder, null).clientSettings())
        .hasMessageContaining("--audience: lab, ward");
    assertThat(Endpoints.open(folder, "lab").clientSettings())
        .contains(
            Map.entry("tee.accept-development", true), Map.entry("broker.host", "lab.example.org"));
    assertThat(Endpoints.open(folder, "ward").clientSettings())
        .contains(
            Map.entry("tee.accept-development", false), Map.entry("ca.file", "broker-ward-ca.pem"));
  }

  @Test
  void newClientGetsTheCaThatTheFolderHasNow() throws Exception {
    InstalledEndpoints.open(folder).addBroker("ward", "ward.example.org", 8883, "ward's CA", false);
    PrivateCa next = new PrivateCa("next");
    String pem = PrivateCa.pem(next.certificate());
    Files.writeString(folder.caFile(), PrivateCa.pem(next.privateKey()) + pem);

    assertThat(Endpoints.open(folder, null).clientSettings())
        .contains(Map.entry("as.ca.file", "as-ca.pem"));
    assertThat(folder.clients().resolve("as-ca.pem")).hasContent(pem);
  }
}
