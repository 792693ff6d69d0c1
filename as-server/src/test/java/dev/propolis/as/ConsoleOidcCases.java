package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The guards of single sign-on. {@link ConsoleTest} runs them, to save starting another server. */
abstract class ConsoleOidcCases extends ConsoleFixture {
  /** The clock moves on, so that the server forgets the metadata and the failed logins. */
  @AfterEach
  void mendTheProvider() {
    provider.willLogIn("member of staff", "staff");
    provider.beforeMetadata = () -> {};
    server.clock.advance(Duration.ofMinutes(2));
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
  void groupsAndNameThatTheIdTokenLacksComeFromUserInfo() {
    provider.willLogIn("thin", null);
    provider.claimFault = claims -> claims.claim("preferred_username", null);
    provider.userInfo = Map.of("groups", List.of("it-admins"), "preferred_username", "named there");
    ConsoleVisitor visitor = new ConsoleVisitor(api);
    visitor.get(visitor.visit(provider)).expect(303);
    assertThat(visitor.get("/people").expect(200).body()).contains("named there");
  }

  @Test
  void userInfoOfAnotherPersonIsRefused() {
    provider.willLogIn("thin", null);
    provider.userInfo = Map.of("groups", List.of("it-admins"), "sub", "another");
    assertThat(refusedLogin(502)).contains("its answer is not accepted");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/it-admins", "/students/it-admins"})
  void pathIsNotItsLastNameAndTheRefusalSaysSo(String path) {
    provider.willLogIn("visitor", List.of("/staff", path));
    assertThat(refusedLogin(403)).contains("by their paths", path);
  }

  @Test
  void groupsThatAreLeftOutOrNeverSentAreNamedAsTheCause() {
    provider.willLogIn("in many", null);
    provider.claimFault = claims -> claims.claim("_claim_names", Map.of("groups", "src1"));
    assertThat(refusedLogin(403)).contains("has left your groups out");
    provider.claimFault = claims -> claims.claim("hasgroups", true);
    assertThat(refusedLogin(403)).contains("has left your groups out");
    provider.willLogIn("in none", null);
    assertThat(refusedLogin(403)).contains("has sent no claim", "groups-claim=email");
  }

  @Test
  void sessionFromAFormerProviderHasEnded() {
    ConsoleVisitor visitor = byOidc(List.of("it-admins", "former"));
    assertThat(visitor.isLoggedIn()).isTrue();

    server
        .database()
        .sql("UPDATE console_session SET oidc_issuer = 'former' WHERE person LIKE '%former%'")
        .update();

    assertThat(visitor.isLoggedIn()).isFalse();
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
  }

  @Test
  void slowProviderHoldsOnlySixteenThreads() {
    AtomicInteger waiting = new AtomicInteger();
    CompletableFuture<Void> awake = new CompletableFuture<>();
    provider.beforeMetadata =
        () -> {
          if (waiting.incrementAndGet() <= 16) {
            awake.join();
          }
        };
    server.clock.advance(Duration.ofMinutes(2));
    Supplier<Answer> start = () -> new ConsoleVisitor(api).get("/oidc/start");
    List<CompletableFuture<Answer>> held =
        Stream.generate(
                () -> CompletableFuture.supplyAsync(start, task -> new Thread(task).start()))
            .limit(16)
            .toList();
    try {
      await().until(() -> waiting.get() == 16);
      assertThat(start.get().expect(429).body()).contains("Too many logins wait");
    } finally {
      awake.complete(null);
    }
    held.forEach(answer -> answer.join().expect(303));
  }

  @ParameterizedTest
  @ValueSource(strings = {"token_endpoint", "jwks_uri", "userinfo_endpoint"})
  void endpointWithoutTlsIsNotCalled(String member) {
    provider.willLogIn("overheard", null);
    provider.userInfo = Map.of("groups", "it-admins");
    provider.metadataFault = Map.of(member, provider.issuer.replace("https:", "http:"));
    server.clock.advance(Duration.ofMinutes(2));
    try (LogLines log = new LogLines(LogLines.AUDIT)) {
      refusedLogin(502);
      assertThat(log.all()).anyMatch(line -> line.contains("is not https"));
    }
  }

  @Test
  void failedCallbacksAreLimited() {
    ConsoleVisitor visitor = new ConsoleVisitor(api);
    String callback = visitor.visit(provider).replace("code=", "code=wrong");

    assertThat(Stream.generate(() -> visitor.copyTo(api).get(callback).status()).limit(4))
        .startsWith(502, 502)
        .contains(429);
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

  @Test
  void debugLogHoldsNoSecretOfALogin() {
    provider.willLogIn("logged", null);
    provider.userInfo = Map.of("groups", "it-admins");
    ConsoleVisitor visitor = new ConsoleVisitor(api);
    try (LogLines log = new LogLines("ROOT")) {
      Level usual = log.logger.getLevel();
      log.logger.setLevel(Level.DEBUG);
      List<String> secrets =
          new ArrayList<>(List.of(adminPassword, provider.secret, provider.accessToken));
      try {
        String callback = visitor.visit(provider);
        secrets.add(callback.replaceFirst(".*code=([^&]*).*", "$1"));
        secrets.addAll(visitor.cookies.values());
        visitor.get(callback).expect(303);
        secrets.addAll(visitor.cookies.values());
        secrets.addAll(admin().cookies.values());
      } finally {
        log.logger.setLevel(usual);
      }
      secrets.add(HttpsUrl.basicAuthorization(TestOidcProvider.CLIENT, provider.secret));

      assertThat(log.all())
          .isNotEmpty()
          .filteredOn(line -> secrets.stream().anyMatch(line::contains))
          .isEmpty();
    }
  }

  @Test
  void sessionsOutliveTheProcessButNotTheSettingsThatAllowedThem() throws Exception {
    ConsoleVisitor local = admin();
    ConsoleVisitor demoted = byOidc("it-admins");
    ConsoleVisitor owner = byOidc("tumours");
    server.close();
    Map<String, String> usual = installation.settings();
    installation.set("propolis.console.local-login", "false");
    installation.set(OIDC + "administrator-groups", "others");
    installation.set(
        OIDC + "ca-file",
        Files.writeString(folder.resolve("stranger.pem"), SelfSigned.ec().certificatePem())
            .toString());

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
    } finally {
      installation.replaceSettings(usual);
      startServer(server.clock);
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
}
