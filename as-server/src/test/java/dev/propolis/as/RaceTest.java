package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.grant.Grant;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stops one request inside its transaction, where it reads the clock, and sends another. */
class RaceTest {
  private record Answers(Answer first, Answer second) {}

  @AutoClose private static TestServer server;

  @AutoClose("shutdown")
  private static final ExecutorService CALLERS = Executors.newCachedThreadPool();

  private static Api api;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    Installation installation = new Installation(folder);
    installation.set("propolis.open-registration-limit", "1");
    server = new TestServer(installation, new TestClock());
    api = server.api;
    api.addBroker("edge");
  }

  @BeforeEach
  void leaveNothingLive() {
    server.clock.advance(Duration.ofHours(1));
  }

  @Test
  void aProtectionCountsTheGrantThatIsBeingIssuedWithoutIt() throws Exception {
    Login client = api.addClient("a");

    Answers answers = race(() -> api.tokenAndGrant(client), () -> api.protect("ward/a", "sealed"));

    Grant grant = api.verifyGrant(answers.first());
    assertThat(grant.policy().protections()).isEmpty();
    assertThat(answers.second().instant("older_grants_expire_at")).isEqualTo(grant.expiresAt());
  }

  @Test
  void aGrantCarriesTheProtectionThatDidNotCountIt() throws Exception {
    Login client = api.addClient("b");

    Answers answers = race(() -> api.protect("ward/b", "sealed"), () -> api.tokenAndGrant(client));

    assertThat(answers.first().instant("older_grants_expire_at")).isNull();
    assertThat(api.verifyGrant(answers.second()).policy().levelOf("ward/b"))
        .isEqualTo(ProtectionLevel.SEALED);
  }

  @Test
  void aRevocationCountsTheGrantThatIsBeingIssued() throws Exception {
    Login client = api.addClient("c");

    Answers answers = race(() -> api.tokenAndGrant(client), () -> api.revoke(client));

    assertThat(answers.second().instant("credentials_expire_at"))
        .isEqualTo(api.verifyGrant(answers.first()).expiresAt());
  }

  @Test
  void aRevocationStopsARequestThatIsAlreadyAuthenticated() throws Exception {
    Login client = api.addClient("d");

    Answers answers = race(() -> api.revoke(client), () -> api.token(client));

    assertThat(answers.first().instant("credentials_expire_at")).isNull();
    answers.second().expectError(401, "invalid_client");
  }

  @Test
  void ofOverlappingSealedAndE2eOneLoses() throws Exception {
    Answers answers = race(() -> api.protect("x/+", "sealed"), () -> api.protect("x/#", "e2e"));

    answers.first().expect(200);
    answers.second().expectError(409, "conflict");
  }

  @Test
  void ofTwoRegistrationsOfOneNameOneLoses() throws Exception {
    Callable<Answer> register = () -> api.admin("POST", "/clients", "{'name':'e'}");

    Answers answers = race(register, register);

    answers.first().expect(201);
    answers.second().expectError(409, "conflict");
  }

  @Test
  void aResetStopsARequestThatTheOldSecretHasAuthenticated() throws Exception {
    Login client = api.addClient("f");

    Answers answers = race(() -> api.admin("POST", "/clients/f/secret"), () -> api.token(client));

    answers.first().expect(200);
    answers.second().expectError(401, "invalid_client");
  }

  @Test
  void aResetStopsARenewalThatTheOldSecretHasAuthenticated() throws Exception {
    Login client = api.addClient("renewing");

    Answers answers =
        race(
            () -> api.admin("POST", "/clients/renewing/secret"),
            () -> api.send("POST", "/secret", client.header()));

    answers.second().expectError(401, "invalid_client");
  }

  @Test
  void aResetStopsARevocationThatTheOldSecretHasAuthenticated() throws Exception {
    Login client = api.addClient("revoking");
    String token = api.accessToken(client, "edge", "jwt");

    // The reset takes the ledger before it reads the clock.
    Answers answers =
        race(
            () -> api.admin("POST", "/clients/revoking/secret"),
            () -> api.revokeToken(client, token));

    answers.second().expectError(401, "invalid_client");
  }

  @Test
  void theFirstUseOfARenewedSecretDoesNotUndoAReset() throws Exception {
    Login renewed = api.send("POST", "/secret", api.addClient("changing").header()).login();

    Answers answers =
        race(() -> api.admin("POST", "/clients/changing/secret"), () -> api.token(renewed));

    answers.second().expectError(401, "invalid_client");
    api.token(new Login("changing", answers.first().text("secret"))).expect(200);
  }

  @Test
  void ofTwoRegistrationsForTheLastOpenPlaceOneLoses() throws Exception {
    Callable<Answer> register = () -> api.register(null, Map.of());

    Answers answers = race(register, register);

    answers.first().expect(201);
    answers.second().expectError(401, "invalid_token");
  }

  @Test
  void aRotationKeepsTheKeyOfTheTokenThatIsBeingIssued() throws Exception {
    Login client = api.addClient("g");

    Answers answers =
        race(() -> api.tokenAndGrant(client), () -> api.admin("POST", "/keys/rotate"));

    assertThat(answers.second().instant("retired_keys_published_until"))
        .isEqualTo(api.verifyGrant(answers.first()).expiresAt());
  }

  @Test
  void ofTwoUsesOfOneEnrolmentCodeOneLoses() throws Exception {
    String code = api.enrolmentCode(Map.of());
    Callable<Answer> register = () -> api.register(code, Map.of());

    // The first reading is for authentication. Past that, only the ledger can tell them apart.
    Answers answers = race(1, register, register);

    answers.first().expect(201);
    answers.second().expectError(401, "invalid_token");
  }

  private static Answers race(Callable<Answer> first, Callable<Answer> second) throws Exception {
    return race(0, first, second);
  }

  /** Holds the first request until the second has finished or waits to write. */
  private static Answers race(int readingsToSkip, Callable<Answer> first, Callable<Answer> second)
      throws Exception {
    CompletableFuture<Void> held = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    afterReadings(
        readingsToSkip,
        () -> {
          held.complete(null);
          released.join();
        });
    Future<Answer> firstAnswer = CALLERS.submit(first);
    Future<Answer> secondAnswer;
    try {
      held.get(1, TimeUnit.MINUTES);
      secondAnswer = CALLERS.submit(second);
      await()
          .pollInterval(Duration.ofMillis(10))
          .atMost(Duration.ofSeconds(25))
          .until(() -> secondAnswer.isDone() || server.isAWriterWaiting());
    } finally {
      released.complete(null);
    }
    return new Answers(firstAnswer.get(), secondAnswer.get());
  }

  private static void afterReadings(int skipped, Runnable action) {
    server.clock.afterNextReading(skipped == 0 ? action : () -> afterReadings(skipped - 1, action));
  }
}
