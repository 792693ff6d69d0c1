package dev.propolis.tools.internal.admin.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsServer;
import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.ClientApi.ClientDetails;
import dev.propolis.adminapi.internal.ClientApi.ClientPage;
import dev.propolis.adminapi.internal.ClientApi.ClientState;
import dev.propolis.adminapi.internal.ClientApi.ListedClient;
import dev.propolis.adminapi.internal.WholePolicyApi.ClientImport;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.TestHttps;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.ProgressBar;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A first run that goes wrong, and the second. The test plays the server, which has one name to
 * give.
 */
class ImporterTest {
  private enum Mishap {
    NAME_IS_TAKEN_MEANWHILE,
    ANSWER_IS_LOST
  }

  @TempDir Path temp;
  private StackFolder folder;
  private HttpsServer server;
  private volatile Mishap mishap;
  private volatile boolean exists;
  private volatile Optional<String> importId = Optional.empty();
  private volatile boolean wasReset;

  @BeforeEach
  void start() throws Exception {
    folder = new StackFolder(temp);
    PrivateCa ca = new PrivateCa("test");
    server = TestHttps.serve(ca.issue("server", StackFolder.HOST));
    server.createContext(AdminJson.BASE_PATH, this::handle);
    PrivateFiles.write(folder.caFile(), PrivateCa.pem(ca.certificate()));
    PrivateFiles.write(folder.adminToken(), "token");
    PrivateFiles.write(
        folder.description(),
        "{\"as_url\": \"https://127.0.0.1:%d\", \"broker_host\": \"unused\", \"broker_port\": 1}"
            .formatted(server.getAddress().getPort()));
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void nameThatSomebodyElseTookDuringTheFirstRunIsNotTakenOver() throws Exception {
    mishap = Mishap.NAME_IS_TAKEN_MEANWHILE;
    assertThatThrownBy(this::runImport).hasMessageContaining("the import stopped");

    assertThatThrownBy(this::runImport).hasMessageContaining("client pump exists");
    // As if the first run had been killed before it could clear up.
    Files.createFile(folder.clients().resolve("pump.importing"));
    assertThatThrownBy(this::runImport).hasMessageContaining("client pump exists");
    importId = Optional.of("of-another-import");
    assertThatThrownBy(this::runImport).hasMessageContaining("client pump exists");
    assertThat(wasReset).isFalse();
  }

  @Test
  void ownClientWhoseSecretWasLostIsCompleted() throws Exception {
    mishap = Mishap.ANSWER_IS_LOST;
    assertThatThrownBy(this::runImport).hasMessageContaining("the import stopped");

    runImport();

    assertThat(folder.clients().resolve("pump.properties")).content().contains("client.secret=new");
    assertThat(folder.clients().resolve(".import-id")).doesNotExist();
  }

  private void runImport() throws Exception {
    new Importer(
            new Administrator(folder),
            FleetFile.read("fleet.csv", "name\npump\n", List.of()),
            notice -> {},
            new ProgressBar(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8), false))
        .run(false);
  }

  private void handle(HttpExchange exchange) throws IOException {
    String route = exchange.getRequestURI().getPath().substring(AdminJson.BASE_PATH.length());
    byte[] request = exchange.getRequestBody().readAllBytes();
    if (route.equals("/clients/import")) {
      exists = true;
      if (mishap == Mishap.ANSWER_IS_LOST) {
        importId = AdminJson.MAPPER.readValue(request, ClientImport.class).importId();
      }
      exchange.sendResponseHeaders(mishap == Mishap.ANSWER_IS_LOST ? 504 : 409, -1);
    } else {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(AdminJson.MAPPER.writeValueAsBytes(answer(route)));
    }
    exchange.close();
  }

  private Object answer(String route) {
    return switch (route) {
      case "/clients" ->
          new ClientPage(
              exists
                  ? List.of(new ListedClient("pump", false, false, false, List.of(), List.of()))
                  : List.of(),
              Optional.empty());
      case "/clients/pump" ->
          new ClientDetails(
              "pump",
              ClientState.ACTIVE,
              Instant.EPOCH,
              "secret",
              Optional.empty(),
              List.of(),
              List.of(),
              List.of(),
              importId);
      case "/clients/pump/memberships" -> Map.of("members", List.of(), "member_of", List.of());
      case "/clients/pump/secret" -> {
        wasReset = true;
        yield Map.of("name", "pump", "secret", "new");
      }
      default -> Map.of(route.substring(route.lastIndexOf('/') + 1), List.of());
    };
  }
}
