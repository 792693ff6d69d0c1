package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.as.internal.accounts.Account;
import dev.propolis.as.internal.accounts.Accounts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** The console's guards, below the browser. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleTest {
  private static final String OIDC = "propolis.console.oidc.";

  @TempDir static Path folder;
  @AutoClose static TestOidcProvider provider;
  @AutoClose static TestServer server;
  private static Installation installation;
  private static Api api;
  private static PolicyApi policy;
  private static String adminPassword;
  private static int count;

  @BeforeAll
  static void start() throws Exception {
    provider = new TestOidcProvider();
    installation = withConsole(folder.resolve("shared"));
    server = new TestServer(installation, new TestClock());
    api = server.api;
    policy = new PolicyApi(api);
    addOwner("cardiology", "ward/3/#");
    addOwner("oncology", "ward/4/#");
    adminPassword = addUser("admin", null);
  }

  private static Installation withConsole(Path home) throws Exception {
    Installation made = new Installation(home);
    made.set("propolis.console.enabled", "true");
    // All the tests' failed logins come from one address.
    made.set("propolis.rate-limit.logins-per-address", "1000");
    made.set("propolis.rate-limit.logins", "2");
    provider.configure(made);
    made.set(OIDC + "administrator-groups", "it-admins");
    made.set(OIDC + "owner-groups[0]", "cardiology=CN=heart,OU=wards");
    made.set(OIDC + "owner-groups[1]", "oncology=tumours");
    made.set(OIDC + "owner-groups[2]", "absent=ghosts");
    return made;
  }

  @Test
  void everyRouteNeedsALoginAndOnlyRulesAreOpenToOwners() {
    ConsoleVisitor stranger = new ConsoleVisitor(api);
    stranger.get("/login");
    ConsoleVisitor owner = newUser("cardiology");
    List<String> forOwners = new ArrayList<>();
    List<String> routes = routes();

    for (String route : routes) {
      assertThat(call(stranger, route).expect(303).header("Location"))
          .as(route)
          .isEqualTo("/console/login");
      if (!route.equals("POST /logout")
          && !call(owner, route).body().contains("A resource owner can only")) {
        forOwners.add(route);
      }
    }

    assertThat(routes).hasSizeGreaterThan(35);
    assertThat(forOwners)
        .containsExactlyInAnyOrder(
            "GET ",
            "GET /",
            "GET /rules",
            "POST /rules",
            "POST /rules/remove",
            "GET /account",
            "POST /account/password",
            "POST /account/owner");
  }

  @Test
  void everyPostNeedsItsOwnSessionsToken() {
    ConsoleVisitor admin = admin();
    for (String token : List.of("", admin().token)) {
      for (String route : routes()) {
        if (route.startsWith("POST")) {
          assertThat(admin.postRaw(route.substring(5), "_csrf=" + token).expect(403).body())
              .as(route)
              .contains("did not come from this console");
        }
      }
    }
    assertThat(admin.isLoggedIn()).isTrue();
  }

  @Test
  void loginNeedsItsFormsTokenAndGivesANewCookie() {
    ConsoleVisitor visitor = new ConsoleVisitor(api);
    visitor.post("/login", "user", "admin", "password", adminPassword).expect(403);
    assertThat(visitor.cookies).as("a forged post replaces no cookie").isEmpty();
    visitor.get("/login");
    ConsoleVisitor planted = visitor.copyTo(api);

    visitor.logIn("admin", adminPassword);

    assertThat(planted.isLoggedIn()).isFalse();
  }

  @Test
  void sessionAndAdminTokenOpenOnlyTheirOwnRoutes() {
    String cookie = ConsoleVisitor.SESSION + "=" + admin().cookies.get(ConsoleVisitor.SESSION);
    api.send(api.request("/admin/v1/users").header("Cookie", cookie)).expect(401);
    api.send("GET", "/console/clients", api.adminHeader).expect(303);
  }

  @Test
  void pagesForbidScriptsFramesAndCaching() {
    ConsoleVisitor admin = admin();
    for (String path :
        List.of(
            "",
            "/clients?search=%25_'&page=99999999999",
            "/clients?show=revoked",
            "/enrolment",
            "/revocation",
            "/roles",
            "/rules",
            "/explain",
            "/topics",
            "/brokers",
            "/queries",
            "/people",
            "/audit?before=x")) {
      Answer page = admin.get(path).expect(200);
      assertThat(page.header("Content-Security-Policy"))
          .contains("default-src 'none'", "frame-ancestors 'none'")
          .doesNotContain("script", "unsafe");
      assertThat(page.header("Cache-Control")).contains("no-store");
      assertThat(page.body()).doesNotContain("http:", "https:", "<script");
    }
    assertThat(admin.get("/nowhere").expect(404).body()).contains("There is no such page.");
    admin.get("/clients/nobody").expect(404);
  }

  @Test
  void wrongPasswordsLookAlikeAndAreLimitedForThatAccountAlone() {
    String password = addUser("guessed", null);
    ConsoleVisitor visitor = new ConsoleVisitor(api);
    for (String name : List.of("guessed", "unknown")) {
      assertThat(visitor.tryLogin(name, "a wrong password").expect(403).body())
          .contains("The name and password are not accepted.")
          .doesNotContain("a wrong password");
    }
    visitor.tryLogin("guessed", "").expect(403);

    assertThat(visitor.tryLogin("guessed", password).expect(429).header("Retry-After"))
        .matches("[0-9]+");
    assertThat(admin().isLoggedIn()).isTrue();
  }

  @Test
  void passwordIsStoredAsASlowHashAndChangingItEndsOtherSessions() {
    String old = addUser("changer", "cardiology");
    String fresh = "caf\u00e9 au lait, no sugar";
    ConsoleVisitor here = new ConsoleVisitor(api).logIn("changer", old);
    ConsoleVisitor elsewhere = new ConsoleVisitor(api).logIn("changer", old);
    here.post("/account/password", "password", old, "new", "too short", "again", "too short")
        .expect(400);
    here.post("/account/password", "password", old, "new", fresh, "again", fresh + "?").expect(400);
    here.post("/account/password", "password", "not the old one", "new", fresh, "again", fresh)
        .expect(403);

    here.post("/account/password", "password", old, "new", fresh, "again", fresh).expect(303);

    assertThat(here.isLoggedIn()).isTrue();
    assertThat(elsewhere.isLoggedIn()).isFalse();
    elsewhere.logIn("changer", "cafe\u0301 au lait, no sugar").get("/clients").expect(403);
    new ConsoleVisitor(api).tryLogin("changer", old).expect(403);
    assertThat(
            server
                .database()
                .sql("SELECT password_hash FROM console_account")
                .query(String.class)
                .list())
        .allMatch(hash -> hash.startsWith("$argon2id$v=19$m=19456,t=2,p=1$"));
  }

  @Test
  void sessionEndsAtLogoutWhenIdleAndWhenOld() {
    ConsoleVisitor leaver = admin();
    ConsoleVisitor thief = leaver.copyTo(api);
    leaver.post("/logout").expect(303);
    assertThat(thief.isLoggedIn()).isFalse();

    ConsoleVisitor idle = admin();
    ConsoleVisitor busy = admin();
    for (int minutes = 29; minutes < 8 * 60; minutes += 29) {
      server.clock.advance(Duration.ofMinutes(29));
      assertThat(busy.isLoggedIn()).isTrue();
      if (minutes == 58) {
        assertThat(idle.isLoggedIn()).isFalse();
      }
    }
    server.clock.advance(Duration.ofMinutes(29));
    assertThat(busy.isLoggedIn()).isFalse();
  }

  @Test
  void removingAnAccountOrItsOwnerEndsItsSessionsForGood() {
    addOwner("passing", "lobby/#");
    ConsoleVisitor ofOwner = newUser("passing");
    ConsoleVisitor removed = new ConsoleVisitor(api).logIn("removed", addUser("removed", null));

    api.admin("DELETE", "/users/removed").expect(200);
    api.admin("DELETE", "/owners/passing").expect(200);
    addUser("removed", null);
    addOwner("passing", "#");

    assertThat(removed.isLoggedIn()).isFalse();
    assertThat(ofOwner.isLoggedIn()).isFalse();
    assertThat(api.admin("GET", "/users").body())
        .contains("removed")
        .doesNotContain("passing", "argon");
  }

  @Test
  void passwordCheckThatARemovalHasOvertakenCountsForNothing() {
    Accounts accounts = server.bean("accounts", Accounts.class);
    Account checked = accounts.byPassword("overtaken", addUser("overtaken", null)).orElseThrow();
    api.admin("DELETE", "/users/overtaken").expect(200);
    addUser("overtaken", "oncology");

    assertThatThrownBy(() -> accounts.changePassword(checked, "long enough to be taken"))
        .hasMessageContaining("changed or removed");
  }

  @Test
  void accountNeedsExactlyOneRole() {
    api.admin("POST", "/users", "{'name': 'x'}").expectError(400, "invalid_request");
    api.admin("POST", "/users", "{'name': 'x', 'administrator': true, 'owner': 'oncology'}")
        .expectError(400, "invalid_request");
    api.admin("POST", "/users", "{'name': 'x', 'owner': 'nobody'}").expectError(404, "not_found");
    api.admin("POST", "/users", "{'name': 'admin', 'administrator': true}")
        .expectError(409, "conflict");
    api.admin("DELETE", "/users/x").expectError(404, "not_found");
    admin().post("/people/users", "user", "x", "acts_as", "").expect(400);
  }

  @Test
  void ownerCannotSeeOrRemoveAnothersRule() {
    String rule = policy.rule(PolicyApi.at(policy.client("pump")), "allow pub ward/4/pump");
    String id = rule.substring(rule.lastIndexOf('/') + 1);
    ConsoleVisitor owner = newUser("cardiology");

    assertThat(owner.get("/rules?search=pump").body())
        .contains("Nothing matches")
        .doesNotContain("ward/4");
    assertThat(owner.post("/rules/remove", "name", "pump", "id", id).body())
        .doesNotContain("ward/4");
    owner.post("/rules/remove", "name", "pump", "id", id, "confirmed", "yes").expect(403);
    owner.post("/account/owner", "owner", "oncology").expect(403);

    assertThat(newUser("oncology").get("/rules?search=PUMP").body()).contains("ward/4/pump");
  }

  @Test
  void malformedFormsAreRefused() {
    ConsoleVisitor admin = admin();
    for (String fields :
        List.of(
            "name=a&name=b",
            "name=a%00",
            "name=%zz",
            "name=big&publish=" + "x".repeat(128 * 1024))) {
      assertThat(
              admin.postRaw("/clients", "_csrf=" + admin.token + "&" + fields).expect(400).body())
          .containsPattern("A field|[Tt]he form|A form");
    }
  }

  @Test
  void groupsGiveRolesAndAPersonCanSwitchBetweenOwners() {
    assertThat(byOidc("it-admins").get("/people").status()).isEqualTo(200);
    ConsoleVisitor both = byOidc(List.of("staff", "tumours", "CN=heart,OU=wards"));
    assertThat(both.get("/rules").body()).contains("ward/3/#", "Act as oncology");
    both.get("/people").expect(403);

    both.post("/account/owner", "owner", "oncology").expect(303);

    assertThat(both.get("/rules").body()).contains("ward/4/#").doesNotContain("ward/3/#");
  }

  @Test
  void personHasALimitedNumberOfSessions() {
    ConsoleVisitor first = byOidc("it-admins");
    server.clock.advance(Duration.ofSeconds(1));
    for (int i = 0; i < 20; i++) {
      assertThat(byOidc("it-admins").isLoggedIn()).isTrue();
    }
    assertThat(first.isLoggedIn()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"staff", "IT-ADMINS", "ghosts", ""})
  void personWithoutAMappedGroupIsRefused(String group) {
    provider.willLogIn("visitor", group.isEmpty() ? null : List.of(group));
    assertThat(refusedLogin(403)).contains("none of your groups has a role");
  }

  @ParameterizedTest
  @CsvSource({
    "iss, https://other.example",
    "aud, another-client",
    "nonce, replayed",
    "nonce,",
    "exp, 1000"
  })
  void idTokenWithAWrongClaimIsRefused(String claim, String value) {
    provider.willLogIn("forger", "it-admins");
    provider.claimFault =
        claims -> claims.claim(claim, claim.equals("exp") ? (Object) Long.valueOf(value) : value);
    assertThat(refusedLogin(502)).contains("its answer is not accepted");
  }

  @ParameterizedTest
  @EnumSource(names = "GENUINE", mode = EnumSource.Mode.EXCLUDE)
  void idTokenWithoutTheProvidersSignatureIsRefused(TestOidcProvider.Signature signature) {
    provider.willLogIn("forger", "it-admins");
    provider.signature = signature;
    assertThat(refusedLogin(502)).contains("its answer is not accepted");
  }

  @ParameterizedTest
  @CsvSource({
    "issuer, https://other.example",
    "authorization_endpoint, http://127.0.0.1/authorize"
  })
  void providerWithWrongMetadataIsNotVisited(String member, String value) {
    provider.metadataFault = Map.of(member, value);
    server.clock.advance(Duration.ofMinutes(2));
    new ConsoleVisitor(api).get("/oidc/start").expect(502);
    provider.metadataFault = Map.of();
    server.clock.advance(Duration.ofMinutes(2));
  }

  @Test
  void callbackCountsOnlyInTheBrowserThatBeganIt() {
    provider.willLogIn("starter", "it-admins");
    ConsoleVisitor starter = new ConsoleVisitor(api);
    String callback = starter.visit(provider);
    ConsoleVisitor other = new ConsoleVisitor(api);
    other.get(callback).expect(403);
    String otherCallback = other.visit(provider);
    other.get(callback).expect(403);
    // A stolen code with the thief's own state fails PKCE.
    other
        .get(callback.replaceFirst("&state=.*", "") + otherCallback.replaceFirst(".*&", "&"))
        .expect(502);
    assertThat(other.isLoggedIn()).isFalse();
  }

  /** Comes last, since it stops the shared server. */
  @Test
  @Order(Integer.MAX_VALUE)
  void sessionsOutliveTheProcessButNotTheSettingsThatAllowedThem() throws Exception {
    ConsoleVisitor local = admin();
    ConsoleVisitor demoted = byOidc("it-admins");
    ConsoleVisitor owner = byOidc("tumours");
    server.close();
    installation.set("propolis.console.local-login", "false");
    installation.set(OIDC + "administrator-groups", "others");
    installation.setFile(OIDC + "ca-file", SelfSigned.ec().certificatePem());

    try (TestServer changed = new TestServer(installation, server.clock)) {
      assertThat(owner.copyTo(changed.api).isLoggedIn()).isTrue();
      assertThat(demoted.copyTo(changed.api).isLoggedIn()).isFalse();
      ConsoleVisitor withPassword = local.copyTo(changed.api);
      assertThat(withPassword.isLoggedIn()).isFalse();
      assertThat(
              withPassword
                  .post("/login", "user", "admin", "password", adminPassword)
                  .expect(403)
                  .body())
          .contains("takes no passwords");
      assertThat(withPassword.get("/oidc/start").status())
          .as("with an untrusted certificate")
          .isEqualTo(502);
    }
  }

  private static String refusedLogin(int status) {
    ConsoleVisitor visitor = new ConsoleVisitor(api);
    String page = visitor.get(visitor.visit(provider)).expect(status).body();
    assertThat(visitor.isLoggedIn()).isFalse();
    return page;
  }

  private static ConsoleVisitor byOidc(Object groups) {
    provider.willLogIn("member of " + groups, groups);
    ConsoleVisitor visitor = new ConsoleVisitor(api);
    visitor.get(visitor.visit(provider)).expect(303);
    return visitor;
  }

  /**
   * Returns each route that is not for logging in, as its method and its path below the console.
   */
  private static List<String> routes() {
    return server
        .bean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class)
        .getHandlerMethods()
        .keySet()
        .stream()
        .flatMap(
            route ->
                route.getMethodsCondition().getMethods().stream()
                    .flatMap(
                        method ->
                            route.getPatternValues().stream()
                                .filter(
                                    path ->
                                        path.startsWith("/console")
                                            && !path.matches(".*(login|oidc|css).*"))
                                .map(
                                    path ->
                                        method
                                            + " "
                                            + path.substring("/console".length())
                                                .replaceAll("\\{.*?}", "roles"))))
        .toList();
  }

  private static Answer call(ConsoleVisitor visitor, String route) {
    String[] parts = route.split(" ", 2);
    return parts[0].equals("GET") ? visitor.get(parts[1]) : visitor.post(parts[1]);
  }

  private static ConsoleVisitor admin() {
    return new ConsoleVisitor(api).logIn("admin", adminPassword);
  }

  private static ConsoleVisitor newUser(String owner) {
    String name = "user" + ++count;
    return new ConsoleVisitor(api).logIn(name, addUser(name, owner));
  }

  private static String addUser(String name, String owner) {
    return api.admin(
            "POST",
            "/users",
            owner == null
                ? Map.of("name", name, "administrator", true)
                : Map.of("name", name, "owner", owner))
        .expect(201)
        .text("password");
  }

  private static void addOwner(String name, String subtree) {
    api.admin("POST", "/owners", Map.of("name", name, "subtrees", List.of(subtree))).expect(201);
  }
}
