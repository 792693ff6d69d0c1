package dev.propolis.as;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the executable jar as its own process. */
class PackagedServerIT {
  private static final String JAR = System.getProperty("server.jar");
  private static final Pattern LISTENING = Pattern.compile("started on port (\\d+) \\(https\\)");

  @TempDir private Path folder;
  private Installation installation;
  private Process process;

  @BeforeEach
  void install() throws Exception {
    installation = new Installation(folder);
  }

  @AfterEach
  void kill() throws InterruptedException {
    if (process != null) {
      process.destroyForcibly().waitFor();
    }
  }

  @Test
  void whatWasAcknowledgedSurvivesSigkill() throws Exception {
    Api api = start();
    RegisteredBroker broker = api.addBroker("edge");
    Login kept = api.addClient("kept");
    Login revoked = api.addClient("revoked");
    api.protect("ward/#", "sealed").expect(200);
    Answer issued = api.tokenAndGrant(revoked);
    String token = api.accessToken(kept, "edge", "opaque");
    api.revokeToken(kept, token).expect(200);
    String live = api.accessToken(kept, "edge", "opaque");
    api.revoke(revoked).expect(200);
    FeedPage feed = api.feed(broker.login(), 0, 0);
    kill();
    assertThat(process.exitValue()).isEqualTo(128 + 9);

    api = start();

    // Each start skips ahead to a new revision.
    assertThat(api.feed(broker.login(), 0, 0))
        .usingRecursiveComparison()
        .ignoringFieldsMatchingRegexes("revision")
        .isEqualTo(feed);
    assertThat(api.isActive(broker, token)).isFalse();
    assertThat(api.isActive(broker, live)).isTrue();
    api.token(revoked).expectError(401, "invalid_client");
    assertThat(api.revoke(revoked).instant("credentials_expire_at"))
        .isEqualTo(api.verifyGrant(issued).expiresAt());
    assertThat(
            api.verifyToken(api.token(kept), broker, Clock.systemUTC())
                .policy()
                .levelOf("ward/kept"))
        .isEqualTo(ProtectionLevel.SEALED);
  }

  @Test
  void aRevocationThatCannotBeStoredFailsLoudly() throws Exception {
    Api api = start();
    RegisteredBroker broker = api.addBroker("edge");
    Login earlier = api.addClient("earlier");
    Login client = api.known(api.addClient("later"));
    api.revoke(earlier).expect(200);
    Follower follower = new Follower(api, broker).catchUp();

    // The kernel now fails each write past this offset, where the database's data begins.
    limitFilesTo("8192");

    api.revoke(client).expectError(503, "temporarily_unavailable");
    assertThat(log())
        .contains("A request failed", "File too large")
        .doesNotContain("Revoked the client later");
    kill();

    api = start();
    api.token(earlier).expectError(401, "invalid_client");
    api.revoke(client).expect(200);
    assertThat(api.feed(broker.login(), follower.revision, 0).clients())
        .singleElement()
        .matches(
            authorization -> authorization.client().equals("later") && authorization.revoked());
  }

  @Test
  void itServesAgainByItselfOnceItsDiskHasRoom() throws Exception {
    Api api = start();
    api.addBroker("edge");
    Login revoked = api.addClient("revoked");
    api.revoke(revoked).expect(200);
    Map<String, Integer> answers = new ConcurrentHashMap<>();

    // No room at all, and then a limit that falls inside a write, under several writers.
    for (long room : new long[] {0, 50_000, 200_001}) {
      long size = Files.size(installation.dataFolder().resolve("propolis.mv.db"));
      limitFilesTo(String.valueOf(room == 0 ? 8192 : size + room));
      addClientsUntilRefused(api, "room" + room, answers);
      limitFilesTo("unlimited");
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> api.protect("ward/#", "sealed").expect(200));
    }

    assertThat(answers.values()).containsOnly(201, 503);
    assertWholeOrAbsent(api, answers);
    api.token(revoked).expectError(401, "invalid_client");
    kill();
    assertWholeOrAbsent(start(), answers);
  }

  private static void addClientsUntilRefused(Api api, String prefix, Map<String, Integer> answers)
      throws InterruptedException {
    List<Thread> writers = new ArrayList<>();
    for (int writer = 0; writer < 4; writer++) {
      String stem = prefix + "-" + writer + "-";
      writers.add(
          new Thread(
              () -> {
                for (int i = 0, status = 201; status == 201; i++) {
                  Map<String, Object> client =
                      Map.of("name", stem + i, "publish", List.of("a"), "subscribe", List.of("b"));
                  status = api.admin("POST", "/clients", client).status();
                  answers.put(stem + i, status);
                }
              }));
    }
    writers.forEach(Thread::start);
    for (Thread writer : writers) {
      writer.join();
    }
  }

  private static void assertWholeOrAbsent(Api api, Map<String, Integer> answers) {
    answers.forEach(
        (name, status) -> {
          Answer rules = api.admin("GET", "/clients/" + name + "/rules");
          if (status == 201 || rules.status() != 404) {
            assertThat(rules.expect(200).json().findValues("filter")).as(name).hasSize(2);
          }
        });
  }

  /** Sets only the soft limit, which needs no privilege to raise again. */
  private void limitFilesTo(String bytes) throws Exception {
    assertThat(
            new ProcessBuilder(
                    "prlimit", "--pid", Long.toString(process.pid()), "--fsize=" + bytes + ":")
                .inheritIO()
                .start()
                .waitFor())
        .isZero();
  }

  @Test
  void noSecretReachesTheDebugLogAndNoPasswordTheDatabase() throws Exception {
    installation.set("logging.level.root", "debug");
    Api api = start();
    RegisteredBroker broker = api.addBroker("edge");
    Login client = api.addClient("findable");
    Answer issued =
        api.token(
            client, Api.FORM, "propolis_key_claim=" + Api.keyClaim(client, SigningKey.generate()));
    api.time(broker.login(), new byte[32]).expect(200);
    String code = api.enrolmentCode(Map.of());
    Login registered = api.register(code, Map.of()).login();
    Login renewed = api.send("POST", "/secret", registered.header()).login();
    String opaque = api.accessToken(renewed, "edge", "opaque");
    api.introspect(broker.login(), opaque).expect(200);
    api.revokeToken(client, issued.text("access_token")).expect(200);
    String owner = api.admin("POST", "/owners", "{'name': 'o', 'subtrees': ['a']}").text("token");
    api.send("GET", "/admin/v1/clients/findable/rules", "Bearer " + owner).expect(200);
    api.token(new Login(/* name= */ client.secret(), /* secret= */ client.name())).expect(401);
    api.send("POST", "/token?client_secret=" + client.secret(), client.header()).expect(400);
    assertThat(api.token(client, Api.JSON, "{\"a\": x" + client.secret()).expect(400).body())
        .doesNotContain(client.secret());
    // A token that is pasted with a stray control character makes a header that Tomcat refuses.
    assertThat(
            api.sendRaw(
                "GET /admin/v1/root HTTP/1.1\r\nHost: x\r\nAuthorization: "
                    + api.adminHeader
                    + "\u0001\r\n\r\n"))
        .startsWith("HTTP/1.1 400")
        .doesNotContain(installation.adminToken);
    kill();

    List<String> passwords =
        List.of(
            installation.adminToken,
            client.secret(),
            broker.login().secret(),
            code.substring(code.lastIndexOf('.') + 1),
            registered.secret(),
            renewed.secret(),
            opaque,
            owner);
    String token = issued.text("access_token");
    assertThat(log()).contains("DEBUG", "Registered the client findable");
    assertThat(log().lines())
        .filteredOn(
            line ->
                Stream.concat(
                        passwords.stream(),
                        Stream.of(
                            client.header().substring("Basic ".length()),
                            Base64Url.encode(broker.tokenKey().reveal()),
                            token.substring(0, 60),
                            issued.json().at("/cnf/jwk/k").stringValue()))
                    .anyMatch(line::contains))
        .isEmpty();

    String database =
        Files.readString(installation.dataFolder().resolve("propolis.mv.db"), ISO_8859_1);
    assertThat(database.contains("findable")).as("the file can be searched").isTrue();
    for (String password : passwords) {
      assertThat(List.of(password, new String(Base64Url.decode(password, "secret"), ISO_8859_1)))
          .noneMatch(database::contains);
    }
  }

  @Test
  void withoutTlsItExitsWithASentence() throws Exception {
    installation.unset("server.ssl.certificate");

    launch();

    assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
    assertThat(process.exitValue()).isEqualTo(1);
    assertThat(log())
        .contains("The setting server.ssl.certificate is missing.")
        .doesNotContain("\tat ");
  }

  @Test
  void aSecondServerCannotShareTheDataFolder() throws Exception {
    try (TestServer first = new TestServer(installation, new TestClock())) {
      launch();

      assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(log()).contains("names a folder that another running server uses.");
      first.api.addBroker("edge");
    }
  }

  private Api start() throws Exception {
    launch();
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> !process.isAlive() || LISTENING.matcher(log()).find());
    Matcher listening = LISTENING.matcher(log());
    assertThat(listening.find()).as(log()).isTrue();
    return new Api(installation, Integer.parseInt(listening.group(1)));
  }

  private void launch() throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    // A killed Tomcat leaves its temporary folders behind.
    process =
        new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:MetaspaceSize=256m",
                "-XX:+UseTransparentHugePages",
                "-Djava.io.tmpdir=" + folder,
                "-jar",
                JAR,
                installation.argument())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
  }

  private String log() throws IOException {
    return Files.readString(folder.resolve("log"), ISO_8859_1);
  }
}
