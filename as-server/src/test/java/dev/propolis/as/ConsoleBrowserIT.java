package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import dev.propolis.protocol.internal.activity.ReportedConnection;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Cookie;
import org.openqa.selenium.Keys;

/** The console's flows in Chromium, on a server with 10,000 clients. */
class ConsoleBrowserIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  @TempDir static Path folder;
  @AutoClose static TestOidcProvider provider;
  @AutoClose static TestServer server;
  @AutoClose static Browser browser;
  private static Api api;
  private static PolicyApi policy;
  private static String password;
  private static String session;
  private static String serverCa;
  private static Api.RegisteredBroker edge;

  @BeforeAll
  static void start() throws Exception {
    provider = new TestOidcProvider();
    Installation installation = new Installation(folder.resolve("server"));
    int port = LoopbackPorts.reserveAny();
    installation.set("server.port", Integer.toString(port));
    // By name, so that the provider, which goes by its address, is another site.
    String url = "https://localhost:" + port;
    installation.set("propolis.issuer", "https://" + Installation.LOOPBACK + ":" + port);
    serverCa = Files.readString(Path.of(installation.get("server.ssl.certificate")));
    installation.set("propolis.console.enabled", "true");
    provider.configure(installation);
    installation.set("propolis.console.oidc.console-url", url);
    installation.set("propolis.console.oidc.administrator-groups", "it-admins, security");
    installation.set("propolis.console.oidc.owner-groups", "cardiology=heart-team");
    server = new TestServer(installation, new TestClock());
    api = server.api;
    policy = new PolicyApi(api);
    addFleet();
    edge = api.addBroker("edge");
    api.admin("POST", "/owners", "{'name': 'cardiology', 'subtrees': ['ward/3/#']}").expect(201);
    password =
        api.admin("POST", "/users", "{'name': 'admin', 'administrator': true}")
            .expect(201)
            .text("password");
    ConsoleVisitor admin = new ConsoleVisitor(api).logIn("admin", password);
    session = admin.cookies.get(ConsoleVisitor.SESSION);
    browser =
        new Browser(
            folder.resolve("profile"),
            url + "/console",
            certificateIn(installation.get("server.ssl.certificate")),
            provider.tls.certificate());
    browser.open("/login");
  }

  /** Writes the rows directly: the pages only read them, and 30,000 requests would take minutes. */
  private static void addFleet() {
    policy.role("beds");
    String names =
        " FROM (SELECT X, 'bed-' || LPAD(CAST(X AS VARCHAR), 5, '0') AS bed FROM "
            + TestServer.numbers(10_000)
            + ") AS fleet";
    for (String insert :
        List.of(
            "client (name, created_at, revision) SELECT bed, CURRENT_TIMESTAMP, X + 10",
            "role_client (holder_name, member_name) SELECT 'beds', bed",
            "policy_rule (client_name, effect, permission, topic_filter, max_qos, may_retain) SELECT bed, 'allow', 'pub', 'fleet/' || bed, 2, TRUE")) {
      server.database().sql("INSERT INTO " + insert + names).update();
    }
  }

  private static X509Certificate certificateIn(String file) throws Exception {
    try (InputStream pem = Files.newInputStream(Path.of(file))) {
      return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(pem);
    }
  }

  @BeforeEach
  void beTheAdministrator() {
    browser
        .driver
        .manage()
        .addCookie(
            new Cookie.Builder(ConsoleVisitor.SESSION, session)
                .isSecure(true)
                .isHttpOnly(true)
                .sameSite("Lax")
                .build());
  }

  private static Browser asStranger() {
    browser.driver.manage().deleteAllCookies();
    return browser.open("");
  }

  @Test
  void keyboardAloneLogsInAddsARoleAndLogsOut() throws Exception {
    asStranger()
        .inspect("login")
        .awaitNextPage(() -> browser.keys("admin", Keys.TAB, "a wrong password", Keys.ENTER))
        .shows("not accepted")
        .inspect("login-refused")
        .awaitNextPage(() -> browser.keys(Keys.TAB, password, Keys.ENTER))
        .shows("Latest changes")
        .inspect("overview");

    assertThat(browser.open("/roles").keys(Keys.TAB).focused()).isEqualTo("Skip to the content");
    assertThat(browser.keys(Keys.ENTER, Keys.TAB).focused()).isEqualTo("Add a role or group");
    browser
        .awaitNextPage(() -> browser.keys(Keys.ENTER, Keys.TAB, Keys.TAB, "typed", Keys.ENTER))
        .shows("Added the role 'typed'");
    assertThat(browser.keys(Keys.TAB.toString().repeat(19)).focused()).isEqualTo("Log out");
    browser
        .awaitNextPage(() -> browser.keys(Keys.ENTER))
        .open("/clients")
        .shows("Log in with single sign-on");
  }

  @Test
  void tenThousandClientsArePagedAndSearched() throws Exception {
    browser
        .open("/clients")
        .fill("Name contains", "BED-")
        .press("Search")
        .shows("1 to 50 of 10,000", "bed-00050")
        .inspect("clients")
        .press("Next")
        .shows("51 to 100 of 10,000", "bed-00051")
        .fill("Name contains", "09876")
        .press("Search")
        .shows("1 in all")
        .press("bed-09876")
        .shows("fleet/bed-09876")
        .press("beds")
        .shows("1 to 50 of 10,000")
        .open("/rules?search=bed-&page=200")
        .shows("9,951 to 10,000 of 10,000", "fleet/bed-10000")
        .inspect("rules");
  }

  @Test
  void deviceIsSuspendedResumedAndReplaced() throws Exception {
    Api.Login old = api.addClient("lent-out");

    browser
        .open("/clients/lent-out")
        .press("Suspend")
        .press("Suspend lent-out")
        .shows("Suspended lent-out.")
        .inspect("client-suspended");
    api.token(old).expect(403);
    browser
        .open("/clients")
        .fill("Show", "Suspended")
        .press("Search")
        .shows("1 in all")
        .inspect("clients-suspended")
        .press("lent-out")
        .press("Resume")
        .shows("Resumed lent-out.");
    api.token(old, Map.of("audience", "edge")).expect(200);

    browser
        .press("Replace device")
        .inspect("confirm-replace")
        .press("Replace the device of lent-out");
    Api.Login next = new Api.Login("lent-out", browser.reload().value("client.secret"));
    api.token(old).expect(401);
    api.token(next, Map.of("audience", "edge")).expect(200);
  }

  @Test
  void clientIsAddedResetAndRevoked() throws Exception {
    browser
        .open("/clients")
        .unfold("Add a client")
        .fill("Name", "monitor", "May publish", " lab/monitor/# \nlab/status")
        .press("Add client")
        .inspect("secret");
    Api.Login first = new Api.Login("monitor", browser.value("client.secret"));
    assertThat(policy.rulesOf(first))
        .containsExactlyInAnyOrder("allow pub lab/monitor/#", "allow pub lab/status");

    browser
        .press("Continue")
        .shows("Last token ends")
        .press("Reset secret")
        .press("Reset the secret of monitor");
    Api.Login second = new Api.Login("monitor", browser.value("client.secret"));
    api.token(first).expect(401);

    browser.press("Continue").press("Revoke").shows("cannot be undone").inspect("confirm");
    api.token(second).expect(200);
    browser
        .press("Revoke monitor")
        .shows("Revoked monitor.", "hold that off until")
        .inspect("revocation");
    api.token(second).expect(401);
    browser.press("Audit log").shows("the user admin\tRevoked the client monitor").inspect("audit");
  }

  @Test
  void enrolmentCodeRegistersADeviceUnlessItIsWithdrawn() throws Exception {
    String used =
        browser
            .open("/enrolment")
            .unfold("Issue a code")
            .fill("Name of", "pump-1", "Roles", "beds")
            .press("Issue code")
            .value("Code");
    String withdrawn =
        browser
            .press("Continue")
            .unfold("Issue a code")
            .fill("Days", "30")
            .press("Issue code")
            .value("Code");
    String id = browser.driver.findElement(By.tagName("h1")).getText().replaceAll("[^0-9]", "");
    browser
        .press("Continue")
        .unfold("Issue a code")
        .inspect("enrolment")
        .press("Withdraw code " + id)
        .press("Withdraw code " + id)
        .shows("Withdrew code " + id);

    assertThat(api.register(used, Map.of()).login().name()).isEqualTo("pump-1");
    api.register(withdrawn, Map.of()).expect(401);
  }

  @Test
  void policyIsBuiltExplainedAndTakenApart() throws Exception {
    Api.Login nurse = policy.client("station");
    policy.group("day-shift");
    browser
        .open("/roles")
        .unfold("Add a role or group")
        .fill("Name", "nurse")
        .inspect("roles")
        .press("Add")
        .unfold("Add a rule")
        .fill("Topic filter", "care/${{attr.ward}}/#", "Highest QoS", "1", "Share groups", "a, b")
        .press("Add rule")
        .unfold("Add a rule")
        .fill("Effect", "Deny", "Topic filter", "care/+/billing/#");
    browser.driver.executeScript(
        "document.querySelector('[name=expires]').value = '2099-01-31T18:00'");
    browser
        .press("Add rule")
        .shows("QoS up to 1; shared only in a, b", "2099-01-31 18:00:00 UTC")
        .unfold("Add a rule")
        .inspect("role")
        .open("/groups/day-shift")
        .unfold("Add a member")
        .fill("Kind", "Role", "Member", "nurse")
        .press("Add member")
        .inspect("group")
        .open("/clients/station")
        .unfold("Join a role or group")
        .fill("Kind", "Group", "Role or group", "day-shift")
        .press("Join")
        .unfold("Set an attribute")
        .fill("Attribute", "ward", "Value", "7")
        .press("Set")
        .inspect("client");
    assertThat(policy.rulesOf(nurse))
        .containsExactly("allow sub care/7/#", "deny sub care/+/billing/#");

    browser
        .press("Explain a decision")
        .fill("Topic", "care/7/#")
        .press("Explain")
        .shows("Allowed.", "in the group day-shift", "Except for")
        .inspect("explain")
        .fill("Topic", "care/7/billing/x")
        .press("Explain")
        .shows("Refused.", "deny wins")
        .open("/clients/station")
        .press("Remove ward")
        .press("Remove the attribute ward")
        .press("Leave day-shift")
        .press("Remove station from day-shift")
        .shows("Client station")
        .open("/groups/day-shift")
        .press("Remove nurse")
        .press("Remove nurse from day-shift")
        .press("Remove this group")
        .press("Remove the group 'day-shift'")
        .shows("Removed the group");
    assertThat(policy.explain(nurse, "sub", "care/7/ecg").text("reason")).isEqualTo("no_rule");
  }

  @Test
  void protectionIsPreviewedBeforeItIsSet() throws Exception {
    api.token(api.addClient("stock-sensor", List.of("icu/temperature"), List.of())).expect(200);

    browser
        .open("/topics")
        .fill("Topic filter", "icu/#")
        .press("Preview")
        .shows("stock-sensor\tIt uses a stock MQTT client")
        .inspect("preview");
    assertThat(api.admin("GET", "/protections").body()).doesNotContain("icu/#");
    browser
        .press("Make it sealed")
        .shows("can go on at the former level until")
        .unfold("Add a retention setting")
        .fill("Under", "icu/+/config")
        .press("Set")
        .press("End them with their token")
        .inspect("topics");
    assertThat(api.admin("GET", "/protections").body()).contains("icu/#");
    assertThat(api.admin("GET", "/retention").body()).contains("icu/+/config");

    browser
        .press("Make plain icu/#")
        .press("Remove the protection")
        .press("Remove the setting of icu/+/config")
        .press("Remove the setting");
    assertThat(api.admin("GET", "/protections").body() + api.admin("GET", "/retention").body())
        .doesNotContain("icu/");
  }

  @Test
  void teeIsEnrolledAndAQueryDeployedOnIt() throws Exception {
    String relayKey = Base64Url.encode(Entropy.bytes(32));
    browser
        .open("/brokers")
        .unfold("Enrol a TEE")
        .fill("Broker", "edge", "Relay key", relayKey)
        .press("Enrol")
        .shows("its back end is simulator")
        .press("Enrol this TEE for edge")
        .shows(relayKey, "No hardware protection")
        .unfold("Enrol a TEE")
        .inspect("brokers");
    api.admin(
            "PUT",
            "/brokers/edge/stream-key",
            Map.of("public_key", SigningKey.generate().verifyingKey().toString()))
        .expect(200);
    api.protect("vitals/#", "sealed").expect(200);
    policy.join(policy.role("sources"), PolicyApi.at(policy.client("source")));
    String sql =
        "CREATE STREAM s (ts TIMESTAMP, v INT) WITH (topic = 'vitals/+/in', time = 'ts');\nSELECT SUM(v) AS total FROM s GROUP BY TUMBLINGWINDOW(mi, 1);";

    browser
        .press("Queries")
        .unfold("Deploy a query")
        .fill("Name", "totals", "Output topic", "vitals/totals", "SQL", sql)
        .press("Deploy")
        .shows("needs a role")
        .inspect("query-refused")
        .fill("Role of", "sources")
        .press("Deploy")
        .shows("No word from the broker")
        .inspect("queries");

    assertThat(api.admin("GET", "/brokers/edge/queries/totals").text("sql")).isEqualTo(sql);
    browser
        .unfold("Deploy a query")
        .fill(
            "Name",
            "joined",
            "Output topic",
            "vitals/joined",
            "Role of",
            "sources",
            "SQL",
            sql.replace("\nSELECT", "CREATE TABLE t (k INT PRIMARY KEY); SELECT")
                .replace("FROM s", "FROM s JOIN t ON k = v"))
        .press("Deploy")
        .shows("stream deploy --table");
    previewNamesAClientThatRefusesTheDevelopmentTee();
    unsealingWarnsAndStopsTheQuery();

    browser.press("Withdraw totals").press("Withdraw the query totals").shows("None yet");
    api.admin("GET", "/brokers/edge/queries/totals").expect(404);
  }

  private static void previewNamesAClientThatRefusesTheDevelopmentTee() throws Exception {
    for (String sealing : List.of("any", "production")) {
      Api.Login client = api.addClient("takes-" + sealing, List.of("theatre/x"), List.of());
      api.token(
              client,
              Map.of(
                  "propolis_key_claim",
                  Api.keyClaim(client, SigningKey.generate()),
                  "propolis_sealing",
                  sealing))
          .expect(200);
    }

    browser
        .open("/topics")
        .fill("Topic filter", "theatre/#")
        .press("Preview")
        .shows("takes-production\tIts broker has a development TEE")
        .inspect("preview-development");
    assertThat(browser.text()).doesNotContain("takes-any");
  }

  private static void unsealingWarnsAndStopsTheQuery() throws Exception {
    String hash = api.admin("GET", "/brokers/edge/queries/totals").text("manifest_hash");
    api.send(
            "POST",
            "/queries",
            edge.login().header(),
            Api.JSON,
            Api.json(Map.of("queries", List.of(Map.of("manifest_hash", hash, "state", "running"))))
                .getBytes(UTF_8))
        .expect(200);

    browser
        .open("/topics")
        .press("Make plain vitals/#")
        .shows("This stops the query totals on edge")
        .inspect("unseal")
        .press("Remove the protection")
        .press("Queries")
        .shows("stopped no sealed filter covers 'vitals/+/in'")
        .inspect("query-stopped");
    assertThat(browser.text()).doesNotContain("running");
  }

  @Test
  void weakeningE2eWarns() {
    api.protect("private/#", "e2e").expect(200);

    browser
        .open("/topics")
        .fill("Topic filter", "private/#", "Level", "e2e, unsigned")
        .press("Preview")
        .shows("weakens end-to-end", "forge")
        .open("/topics")
        .fill("Topic filter", "private/#")
        .press("Preview")
        .shows("weakens end-to-end", "TEE can read");
  }

  /** {@code ConsoleUserIT} takes such files on to a real broker. */
  @Test
  void downloadedFileIsAllThatAClientNeeds() throws Exception {
    String brokerCa = SelfSigned.ec().certificatePem();
    browser
        .open("/brokers")
        .unfold("Set an address")
        .fill("Broker", "edge", "Host", "edge.example", "Accept a", "");
    browser.driver.executeScript(
        "document.querySelector('[name=broker_ca]').value = arguments[0]; document.querySelector('[name=server_ca]').value = arguments[1]",
        brokerCa,
        serverCa);
    browser.inspect("address").press("Set address").shows("edge.example:8883");

    browser
        .open("/clients")
        .unfold("Add a client")
        .fill("Name", "Küche")
        .press("Add client")
        .inspect("download");
    Properties added = downloaded("Küche");
    assertThat(added)
        .containsEntry("broker.host", "edge.example")
        .containsEntry("broker.port", "8883")
        .containsEntry("audience", "edge")
        .containsEntry("tee.accept-development", "true");
    assertThat(added.getProperty("ca.certificates")).isEqualToIgnoringWhitespace(brokerCa);
    assertThat(statusOfATokenRequest(added)).isEqualTo(200);

    browser.press("Continue").press("Reset secret").press("Reset the secret of Küche");
    assertThat(statusOfATokenRequest(downloaded("Küche"))).isEqualTo(200);

    browser.open("/enrolment").unfold("Issue a code").fill("Name of", "pump-2").press("Issue code");
    Properties enrolled = downloaded("pump-2");
    assertThat(enrolled).containsEntry("broker.host", "edge.example");
    api.register(enrolled.getProperty("enrolment.code"), Map.of()).expect(201);
  }

  private static Properties downloaded(String name) throws Exception {
    Path file = browser.download("Download for edge", name + ".properties");
    Properties settings = new Properties();
    settings.load(new StringReader(Files.readString(file)));
    Files.delete(file);
    return settings;
  }

  private static int statusOfATokenRequest(Properties file) throws Exception {
    KeyStore anchors = KeyStore.getInstance("PKCS12");
    anchors.load(null, null);
    anchors.setCertificateEntry(
        "as",
        CertificateFactory.getInstance("X.509")
            .generateCertificate(
                new ByteArrayInputStream(file.getProperty("as.ca.certificates").getBytes(UTF_8))));
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(anchors);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    Api.Login login =
        new Api.Login(file.getProperty("client.id"), file.getProperty("client.secret"));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(file.getProperty("as.url") + "/token"))
            .header("Authorization", login.header())
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    return HttpClient.newBuilder()
        .sslContext(tls)
        .proxy(HttpClient.Builder.NO_PROXY)
        .build()
        .send(request, HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }

  @Test
  void doubleClickAndReloadActOnce() {
    browser.open("/clients").unfold("Add a client").fill("Name", "twice");
    // The ledger holds the first click's answer back until the second click is on its way.
    browser.awaitNextPage(
        () ->
            server
                .bean("ledger", Ledger.class)
                .run(
                    () -> {
                      CompletableFuture<?> unused =
                          CompletableFuture.runAsync(
                              () ->
                                  browser.driver.executeScript(
                                      "const add = document.querySelector('details button'); setTimeout(() => add.click(), 100); setTimeout(() => add.click(), 300)"));
                      await().atMost(Duration.ofMinutes(1)).until(server::isAWriterWaiting);
                      await().during(Duration.ofMillis(500)).until(server::isAWriterWaiting);
                    }));
    api.token(new Api.Login("twice", browser.shows("Added the client").value("client.secret")))
        .expect(200);

    String reset =
        browser
            .press("Continue")
            .press("Reset secret")
            .press("Reset the secret of twice")
            .value("client.secret");

    assertThat(browser.reload().value("client.secret")).isEqualTo(reset);
    api.token(new Api.Login("twice", reset)).expect(200);
    assertThat(api.admin("GET", "/audit?client=twice").json().get("events")).hasSize(2);
  }

  @Test
  void clientsGoOnWhenASecondBrokerIsRegistered() {
    Api.Login client = api.addClient("veteran");
    try {
      browser
          .open("/brokers")
          .unfold("Register a broker")
          .fill("Audience", "second")
          .press("Register")
          .shows("Registered the broker second");

      api.token(client).expect(200);
    } finally {
      // The other tests add clients that name no audience.
      server.database().sql("DELETE FROM broker WHERE audience = 'second'").update();
    }
  }

  @Test
  void onlyAdministratorCannotRemoveTheirOwnAccount() {
    browser.open("/people").press("Remove the user admin").shows("Add another administrator first");
    ConsoleVisitor admin = new ConsoleVisitor(api).logIn("admin", password);
    admin.post("/people/users/remove", "user", "admin", "confirmed", "yes").expect(409);

    String second =
        api.admin("POST", "/users", "{'name': 'deputy', 'administrator': true}").text("password");
    asStranger()
        .fill("Name", "deputy", "Password", second)
        .press("Log in")
        .open("/people")
        .press("Remove the user deputy")
        .shows("your own account")
        .press("Remove the user deputy")
        .shows("Log in with single sign-on");
  }

  @Test
  void typedTextSurvivesTheEndOfItsSession() throws Exception {
    provider.willLogIn("slow-typist", List.of("security"));
    asStranger()
        .press("Log in with single sign-on")
        .press("Agree")
        .open("/clients")
        .unfold("Add a client")
        .fill("Name", "belated", "May publish", "late/a\nlate/b");
    server
        .database()
        .sql(
            "UPDATE console_session SET used_at = used_at - INTERVAL '1' HOUR WHERE display_name = 'slow-typist'")
        .update();

    browser
        .press("Add client")
        .shows("Log in to get back what you typed")
        .inspect("login-late")
        .press("Log in with single sign-on")
        .press("Agree")
        .inspect("unsent");

    assertThat(browser.value("Publish")).isEqualTo("late/a\nlate/b");
    api.admin("GET", "/clients/belated/rules").expect(404);
    assertThat(
            policy.rulesOf(
                new Api.Login("belated", browser.press("Send it again").value("client.secret"))))
        .containsExactlyInAnyOrder("allow pub late/a", "allow pub late/b");
  }

  @Test
  void revokedClientGetsNoRule() throws Exception {
    api.revoke(api.addClient("gone")).expect(200);

    browser
        .open("/rules?search=gone")
        .unfold("Add a rule")
        .fill("Name", "gone", "Topic filter", "a")
        .press("Add rule")
        .shows("'gone' is revoked for good");
    assertThat(browser.open("/clients/gone").inspect("client-revoked").text())
        .doesNotContain("Add a rule", "Join a role", "Set an attribute");
  }

  @Test
  void changesOfAClientAreItsOwn() throws Exception {
    policy.rule(PolicyApi.at(policy.client("dev1")), "allow pub own/topic");
    policy.client("dev10");
    policy.rule(policy.role("dev1"), "allow pub namesake/topic");

    browser
        .open("/clients/dev1")
        .press("Changes")
        .shows("Registered the client dev1", "own/topic")
        .inspect("changes");

    assertThat(browser.text()).doesNotContain("dev10", "the role", "namesake");
  }

  @Test
  void everyPageOpensWithEveryKindOfMember() throws Exception {
    String role = policy.role("all-role");
    String group = policy.group("all-group");
    policy.rule(role, "allow sub ward/3/all");
    policy.join(group, role);
    List<String> pages =
        new ArrayList<>(List.of(role, group, policy.role("all-empty"), policy.group("all-void")));
    for (String state : List.of("active", "retire", "revoke")) {
      Api.Login login = api.addClient("all " + state + ":é", List.of("ward/3/" + state), List.of());
      String client = "/clients/all%20" + state + "%3A%C3%A9";
      api.token(login).expect(200);
      policy.join(role, client);
      policy.join(group, client);
      api.admin("PUT", client + "/attributes/ward", "{'value': '3'}").expect(200);
      if (!state.equals("active")) {
        api.admin("POST", client + "/" + state).expect(200);
      }
      pages.add(client);
    }
    pages.addAll(
        List.of(
            "",
            "/clients?search=all",
            "/connections",
            "/refusals",
            "/expiries",
            "/enrolment",
            "/revocation",
            "/roles",
            "/rules?search=all",
            "/explain",
            "/topics",
            "/brokers",
            "/queries",
            "/people",
            "/audit",
            "/account"));

    for (String page : pages) {
      assertThat(browser.open(page).driver.getTitle())
          .as(page)
          .endsWith("Propolis")
          .doesNotContain("Error", "Log in");
    }
    browser.open(role).shows("It is in: group all-group").inspect("role-in-group");

    provider.willLogIn("all-owner", List.of("heart-team"));
    asStranger().press("Log in with single sign-on").press("Agree");
    for (String page : pages) {
      boolean open = page.isEmpty() || page.startsWith("/rules") || page.equals("/account");
      assertThat(browser.open(page).driver.getTitle().startsWith("Error"))
          .as(page)
          .isEqualTo(!open);
      browser.shows(open ? "Owner cardiology" : "A resource owner can only");
    }
  }

  @Test
  void connectionsAreListedUntilTheirBrokerFallsSilent() throws Exception {
    // Other tests report too.
    server.clock.advance(ActivityReport.LIFETIME);
    api.known(api.addClient("a-pump"));
    browser.open("/clients/a-pump").shows("No word from its broker");
    server
        .database()
        .sql(
            "INSERT INTO broker_client (audience, client_name) SELECT 'edge', name FROM client WHERE name LIKE 'bed-000%'")
        .update();
    List<ReportedConnection> all =
        new ArrayList<>(
            List.of(
                new ReportedConnection(
                    0,
                    "a-pump",
                    "a-pump:" + MARKUP,
                    "2001:db8::7",
                    server.clock.peek(),
                    "challenge",
                    List.of("ward/3/pump/#", MARKUP + "/" + "long".repeat(30)),
                    40,
                    1234)));
    IntStream.rangeClosed(1, 60)
        .forEach(
            i -> all.add(ReportingBroker.connection(i, "bed-%05d".formatted(i), "fleet/commands")));
    ReportingBroker broker = new ReportingBroker(edge.login());
    broker.tell(api, all.size(), all);

    browser
        .open("")
        .shows("61\nConnections")
        .press("Connections")
        .shows(
            "each broker's own word",
            "61 in all",
            "as a-pump:" + MARKUP,
            "challenge",
            "ward/3/pump/#",
            "and 38 more",
            "1,234")
        .inspectOnAPhoneToo("connections")
        .fill("Broker", "edge")
        .press("Search")
        .press("Next")
        .shows("bed-00060")
        .fill("Only the client", "a-pump")
        .press("Search")
        .shows("1 in all")
        .press("a-pump")
        .shows("Connected", "ward/3/pump/#")
        .inspectOnAPhoneToo("client-connected");

    broker.tell(api, all.size() - 1, List.of(), 0L);
    browser.reload().shows("Not connected").open("/clients?search=bed-00001").shows("Connected");

    server.clock.advance(ActivityReport.LIFETIME);
    browser
        .reload()
        .shows("Not connected")
        .open("/connections")
        .shows("No word from the broker edge since")
        .inspect("connections-silent");
    assertThat(browser.text()).doesNotContain("bed-");
  }

  @Test
  void refusalsSayWhoseWordTheyAre() throws Exception {
    Api.Login client = api.addClient("unlucky");
    Instant now = server.clock.peek();
    api.token(new Api.Login("unlucky", "wrong")).expect(401);
    api.send(
            "POST",
            ReportedRefusal.CLIENT_PATH,
            client.header(),
            Api.JSON,
            Api.json(
                    ReportedRefusal.toClientReport(
                        List.of(
                            new ReportedRefusal(
                                "publish_refused",
                                "",
                                "",
                                "ward/4/ecg",
                                "out_of_scope",
                                "unlucky is not authorized to publish to ward/4/ecg",
                                12,
                                now))))
                .getBytes(UTF_8))
        .expect(200);
    new ReportingBroker(edge.login())
        .refuse(
            api,
            List.of(
                new ReportedRefusal(
                    "subscribe_refused",
                    "unlucky",
                    "unlucky:2",
                    MARKUP,
                    "out_of_scope",
                    MARKUP + "\u202e",
                    1,
                    now),
                new ReportedRefusal(
                    "connect_refused",
                    "",
                    "mosq-4711",
                    "",
                    "no_token",
                    "CONNECT has no token",
                    300,
                    now)));
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> browser.open("/refusals?client=unlucky").text().contains("wrong_secret"));

    browser
        .press("Refusals")
        .shows(
            "This server",
            "The broker edge",
            "by its own grant",
            "ward/4/ecg",
            "12 times",
            MARKUP + "\\u202e",
            "as mosq-4711")
        .inspectOnAPhoneToo("refusals")
        .fill("Only the client", "unlucky", "Refused by", "A broker")
        .press("Search")
        .shows("Subscribe refused");
    assertThat(browser.text()).doesNotContain("wrong_secret", "mosq-4711");
    browser.press("unlucky").shows("Latest refusals", "wrong_secret").inspect("client-refused");
  }

  @Test
  void whatExpiresNextIsListedAndACertificateIsWarnedOf() throws Exception {
    Instant now = server.clock.peek();
    policy.rule(
        PolicyApi.at(policy.client("locum")), "allow sub ward/9/#", now.plus(Duration.ofDays(90)));
    server
        .database()
        .sql("UPDATE client SET secret_expires_at = created_at WHERE name = 'locum'")
        .update();
    new ReportingBroker(edge.login())
        .show(api, new ReportedCertificate("CN=" + MARKUP, now.plus(Duration.ofDays(1))));

    browser
        .open("")
        .shows("A certificate needs renewing", "by its own word (CN=" + MARKUP)
        .inspect("overview-certificate")
        .press("Expiries")
        .shows(
            "Expired\tThe secret of locum",
            "In 24 hours",
            "The authorization server's certificate",
            "In 90 days")
        .inspectOnAPhoneToo("expiries")
        .fill("Kind", "Rules", "Only the client", "locum")
        .press("Search")
        .shows("allow sub ward/9/#");
    assertThat(browser.text()).doesNotContain("The secret of");
  }

  @Test
  void markupStaysText() throws Exception {
    browser
        .open("/clients")
        .unfold("Add a client")
        .fill("Name", "\">" + MARKUP, "May publish", "</textarea>" + MARKUP)
        .press("Add client")
        .shows(MARKUP + "' is refused")
        .inspect("markup-refused");
    assertThat(browser.value("May publish")).isEqualTo("</textarea>" + MARKUP);

    // A name cannot hold markup, but a filter or an attribute can, and so can an OIDC user's name.
    policy.set(
        api.addClient("marked", List.of(MARKUP + "/[[7*7]]/\u202Eabc"), List.of()), "note", MARKUP);
    browser
        .open("/clients/marked")
        .shows(MARKUP + "/[[7*7]]/\\u202eabc", "note = " + MARKUP)
        .inspect("markup");
    provider.willLogIn(MARKUP, List.of("security"));
    asStranger()
        .press("Log in with single sign-on")
        .press("Agree")
        .shows(MARKUP, "Administrator")
        .open("/revocation")
        .fill("Client", "marked")
        .press("Revoke")
        .press("Revoke marked")
        .press("Audit log")
        .shows("the OIDC user " + MARKUP)
        .inspect("markup-audit");
  }

  @Test
  void ownerByOidcManagesItsOwnSubtreeAndNoOther() throws Exception {
    Api.Login doctor = api.addClient("doctor", List.of(), List.of("ward/4/#"));
    provider.willLogIn("heart-lead", List.of("staff", "heart-team"));

    asStranger()
        .press("Log in with single sign-on")
        .press("Agree")
        .shows("Owner cardiology", "ward/3/#")
        .unfold("Add a rule")
        .fill("Name", "doctor", "Effect", "Deny", "Topic filter", "ward/4/#")
        .press("Add rule")
        .shows("must lie within one of your subtrees")
        .fill("Effect", "Allow", "Topic filter", "ward/3/ecg/#")
        .press("Add rule")
        .shows("Added rule")
        .inspect("owner");

    assertThat(browser.text()).doesNotContain("ward/4", "Audit log");
    assertThat(policy.rulesOf(doctor))
        .containsExactlyInAnyOrder("allow sub ward/4/#", "allow sub ward/3/ecg/#");
    assertThat(api.admin("GET", "/audit?subject=doctor").body())
        .containsPattern("the OIDC user heart-lead \\S+ for the owner cardiology");
    String id = browser.driver.findElement(By.name("id")).getDomAttribute("value");
    browser
        .press("Remove")
        .shows("ward/3/ecg/#")
        .press("Remove rule " + id)
        .open("/clients")
        .shows("A resource owner can only")
        .inspect("refused");
    assertThat(policy.rulesOf(doctor)).containsExactly("allow sub ward/4/#");
  }

  @Test
  void personInNoMappedGroupIsRefused() {
    provider.willLogIn("visitor", List.of("staff"));
    asStranger()
        .press("Log in with single sign-on")
        .press("Agree")
        .shows("none of your groups")
        .press("To the login")
        .shows("Password");
  }

  @Test
  void userIsAddedAndChangesItsPassword() throws Exception {
    browser
        .open("/people")
        .unfold("Add an owner")
        .fill("Owner", "pharmacy", "Subtrees", "drugs/#\nstock/#")
        .press("Add owner")
        .press("Continue")
        .unfold("Add a user")
        .fill("User", "chemist", "Acts as", "Owner pharmacy")
        .inspect("people")
        .press("Add user");
    String first = browser.value("Password");
    String chosen = "three words at least";

    asStranger()
        .fill("Name", "chemist", "Password", first)
        .press("Log in")
        .shows("drugs/#")
        .press("chemist")
        .fill("Current", first, "New password,", chosen, "New password again", chosen)
        .press("Change password")
        .shows("Changed your password")
        .inspect("account");

    ConsoleVisitor chemist = new ConsoleVisitor(api).logIn("chemist", chosen);
    beTheAdministrator();
    browser
        .open("/people")
        .press("Remove the user chemist")
        .press("Remove the user chemist")
        .press("Remove the owner pharmacy")
        .press("Remove the owner pharmacy")
        .shows("Removed the owner");
    assertThat(chemist.isLoggedIn()).isFalse();
  }

  @Test
  void formFromAnotherSiteChangesNothing() {
    Api.Login victim = api.addClient("victim");
    String action = browser.open("/revocation").driver.getCurrentUrl();
    String forged =
        "<form method=post action="
            + action
            + "><input name=client value=victim><input name=confirmed value=yes><button>Win</button></form>";

    browser.driver.get(
        "data:text/html;base64," + Base64.getEncoder().encodeToString(forged.getBytes(UTF_8)));
    browser.press("Win").shows("did not come from this console").open("/revocation");
    // The same with the cookie, as from another port of this host.
    browser.driver.executeScript(
        "document.querySelectorAll('[name=_csrf]').forEach(field => field.remove())");
    browser.fill("Client", "victim").press("Revoke").shows("did not come from this console");

    api.token(victim).expect(200);
  }
}
