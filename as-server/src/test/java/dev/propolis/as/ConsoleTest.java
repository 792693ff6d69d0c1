package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.propolis.as.internal.accounts.Account;
import dev.propolis.as.internal.accounts.Accounts;
import dev.propolis.as.internal.store.Ledger;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** The console's guards, below the browser. */
@TestMethodOrder(MethodOrderer.Random.class)
class ConsoleTest extends ConsoleOidcCases {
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
            "GET /account/unsent",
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
  void changeThatTheRemovalOfItsUserHasOvertakenIsNotMade() {
    ConsoleVisitor leaver = new ConsoleVisitor(api).logIn("leaver", addUser("leaver", null));

    CompletableFuture<Answer> late =
        server
            .bean("ledger", Ledger.class)
            .commit(
                () -> {
                  CompletableFuture<Answer> sent =
                      CompletableFuture.supplyAsync(
                          () -> leaver.post("/people/users", "user", "heir", "acts_as", "*"));
                  await().until(server::isAWriterWaiting);
                  server.bean("accounts", Accounts.class).remove("leaver");
                  return sent;
                });

    assertThat(late.join().expect(403).body()).contains("Your session has ended.");
    assertThat(api.admin("GET", "/users").body()).doesNotContain("heir");
  }

  @Test
  void loginEndsTheSessionThatItReplaces() {
    ConsoleVisitor visitor = admin();
    ConsoleVisitor thief = visitor.copyTo(api);

    visitor.post("/login", "user", "admin", "password", adminPassword).expect(303);

    assertThat(visitor.isLoggedIn()).isTrue();
    assertThat(thief.isLoggedIn()).isFalse();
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
  void logSaysWhoLoggedInFromWhereAndWhatWasRefused() {
    try (LogLines log = new LogLines(LogLines.AUDIT)) {
      new ConsoleVisitor(api).logIn("prober", addUser("prober", "oncology")).get("/people");
      ConsoleVisitor guesser = new ConsoleVisitor(api);
      for (int i = 0; i < 4; i++) {
        guesser.tryLogin("limited", "");
      }

      await()
          .untilAsserted(
              () ->
                  assertThat(String.join("\n", log.all()))
                      .containsPattern("\"login\".*127.0.0.1.*the user prober")
                      .containsPattern("request_refused.*the user prober for the owner oncology")
                      .containsPattern("/console/login.*temporarily_unavailable"));
    }
  }

  @Test
  void formOfUnstatedLengthIsRefused() {
    Answer answer =
        api.send(
            api.request("/console/login")
                .header("Content-Type", Api.FORM)
                .POST(BodyPublishers.fromPublisher(BodyPublishers.ofString("user=admin"))));

    assertThat(answer.expect(400).body()).contains("must state its length");
  }

  @Test
  void explanationDoesNotCallAPartlySealedFilterSealed() {
    api.protect("lab/results/#", "sealed").expect(200);
    String client = policy.client("reader").name();

    assertThat(
            admin()
                .post("/explain", "client", client, "action", "sub", "topic", "lab/#", "qos", "0")
                .body())
        .contains("The topic, or a part of it, is sealed.");
  }

  @Test
  void clientIsRetiredOnceConfirmedAndCanStillBeRevoked() {
    Api.Login client = api.addClient("outworn");
    ConsoleVisitor admin = admin();
    assertThat(admin.post("/revocation/retire", "client", "outworn").expect(200).body())
        .contains("still delivered");
    assertThat(policy.explain(client, "pub", "a").text("reason")).isEqualTo("no_rule");

    admin.post("/revocation/retire", "client", "outworn", "confirmed", "yes").expect(303);

    assertThat(admin.get("/clients/outworn").body())
        .contains(">Retired<", ">Revoke<")
        .doesNotContain(">Retire<", ">Revoked<");
    assertThat(admin.get("/clients?show=retired").body()).contains("/clients/outworn");
    assertThat(admin.get("/clients?show=revoked").body()).doesNotContain("/clients/outworn");
    assertThat(admin.get("/revocation").body()).contains("/clients/outworn");
    assertThat(admin.get("/audit").body()).contains("Retired the client outworn");
  }

  @Test
  void retentionSettingThatEndsMessagesNeedsConfirming() {
    ConsoleVisitor admin = admin();
    admin.post("/topics/retention", "retained", "r/kept", "lasting", "keep").expect(303);
    admin.post("/topics/retention", "retained", "r/#", "lasting", "token").expect(200);
    assertThat(api.admin("GET", "/retention").body()).doesNotContain("r/#");

    admin
        .post("/topics/retention", "retained", "r/#", "lasting", "token", "confirmed", "yes")
        .expect(303);

    assertThat(admin.get("/topics").body()).contains("setting of r/#", "setting of r/kept");
    admin.post("/topics/retention/remove", "listed", "r/kept", "confirmed", "yes").expect(303);
    api.admin("GET", "/retention")
        .expectJson("{'retention': [{'filter': 'r/#', 'outlives_token': false}]}");
  }

  @Test
  void formsSentAtOnceMakeOneSecretThatIsShownForTenMinutes() {
    ConsoleVisitor admin = admin();
    List<CompletableFuture<Answer>> clicks =
        Stream.generate(() -> admin.copyTo(api))
            .limit(4)
            .map(
                tab ->
                    CompletableFuture.supplyAsync(
                        () -> tab.post("/clients", "name", "clicked"),
                        task -> new Thread(task).start()))
            .toList();
    List<String> secrets =
        clicks.stream()
            .map(
                click ->
                    click
                        .join()
                        .expect(200)
                        .body()
                        .replaceFirst("(?s).*client\\.secret.*?value=\"([^\"]+)\".*", "$1"))
            .distinct()
            .toList();

    assertThat(secrets).hasSize(1);
    assertThat(
            server
                .database()
                .sql("SELECT answer FROM console_receipt")
                .query((row, index) -> new String(row.getBytes(1), UTF_8))
                .list())
        .isNotEmpty()
        .noneMatch(stored -> stored.contains(secrets.get(0)));
    admin.copyTo(api).post("/clients/clicked/secret", "confirmed", "yes").expect(200);
    server.clock.advance(Duration.ofMinutes(11));
    assertThat(admin.post("/clients/clicked/secret", "confirmed", "yes").expect(409).body())
        .contains("carried out already");
  }

  @Test
  void lateFormIsKeptForItsSenderAloneAndNeverWithAPassword() {
    ConsoleVisitor late = admin();
    ConsoleVisitor changer = admin();
    server.clock.advance(Duration.ofMinutes(31));
    admin();

    late.post("/revocation", "client", "typed-late", "confirmed", "yes").expect(303);
    changer.post("/account/password", "new", "a password in the clear").expect(303);

    assertThat(changer.tryLogin("admin", adminPassword).header("Location")).isEqualTo("/console");
    late.copyTo(api).logIn("another", addUser("another", null)).get("/account/unsent").expect(303);
    assertThat(late.logIn("admin", adminPassword).get("/account/unsent").expect(200).body())
        .contains("typed-late")
        .doesNotContain("confirmed");
  }

  @Test
  void nothingIsGivenToAClientWhoseAccessHasEnded() {
    String role = policy.role("for-the-living");
    for (String end : List.of("revoke", "retire")) {
      String client = PolicyApi.at(policy.client(end + "-me"));
      api.admin("POST", client + "/" + end).expect(200);

      api.admin("POST", client + "/rules", "{'effect': 'allow', 'action': 'pub', 'filter': 'a'}")
          .expectError(409, "conflict");
      api.admin("PUT", client + "/attributes/ward", "{'value': '3'}").expectError(409, "conflict");
      api.admin("PUT", role + client).expectError(409, "conflict");
    }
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

  @Test
  void linksLeadToAClientWhateverItsName() {
    ConsoleVisitor admin = admin();
    admin.post("/clients", "name", "Küche a+b:1").expect(200);
    String path = "/clients/K%C3%BCche%20a%2Bb%3A1";

    assertThat(admin.get("/clients?search=K%C3%BCche").expect(200).body())
        .contains("\"/console" + path + "\"");
    assertThat(admin.get(path).expect(200).body())
        .contains(
            "Küche a+b:1", "/console" + path + "/secret", "explain?client=K%C3%BCche%20a%2Bb%3A1");
    assertThat(
            admin
                .post(path + "/attributes", "attribute", "ward", "value", "3")
                .expect(303)
                .header("Location"))
        .isEqualTo("/console" + path);
  }
}
