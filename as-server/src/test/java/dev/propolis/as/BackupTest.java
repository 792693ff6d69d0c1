package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.feed.SeenToken;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/operating/operations.md, on whichever database the tests run. */
class BackupTest {
  private final TestClock clock = new TestClock();
  @TempDir private Path folder;

  @Test
  void aRestoredServerHasItsKeysAndSetsABrokerThatIsAheadRight() throws Exception {
    Installation installation = new Installation(folder);
    RegisteredBroker broker;
    Login client;
    Answer issued;
    long beforeTheBackup;
    try (TestServer server = new TestServer(installation, clock)) {
      broker = server.api.addBroker("edge");
      client = server.api.addClient("bed");
      server.api.protect("ward/#", "sealed").expect(200);
      issued = server.api.tokenAndGrant(client);
      beforeTheBackup = server.api.feed(broker.login(), 0, 0).revision();
    }
    backUp(installation);

    clock.advance(Duration.ofMinutes(1));
    long ahead;
    try (TestServer server = new TestServer(installation, clock)) {
      server.api.protect("ward/#", "plain").expect(200);
      new PolicyApi(server.api).rule("/clients/bed", "deny pub #");
      ahead = server.api.feed(broker.login(), 0, 0).revision();
    }
    clock.advance(Duration.ofMinutes(1));
    restore(installation);

    try (TestServer server = new TestServer(installation, clock)) {
      Api api = server.api;
      assertThat(api.verifyToken(issued, broker, clock).subject()).isEqualTo("bed");
      // This takes the server's revision past the broker's, before the broker has asked.
      assertThat(api.verifyGrant(api.tokenAndGrant(client)).policy())
          .isEqualTo(api.verifyGrant(issued).policy());

      FeedPage page = api.feed(broker.login(), ahead, 0);

      assertThat(page.revision()).isGreaterThan(ahead);
      assertThat(page.topics().orElseThrow().protections()).hasSize(1);
      assertThat(page.clients())
          .singleElement()
          .matches(authorization -> authorization.denied().isEmpty());
      assertThat(api.feed(broker.login(), page.revision(), 0).clients()).isEmpty();
      assertThat(api.feed(broker.login(), beforeTheBackup, 0).clients()).isEmpty();
      new PolicyApi(api).rule("/clients/bed", "allow sub later");
    }
  }

  @Test
  void aBrokerHearsOfTheRevocationOfClientsWhoseFirstTokenTheBackupLacks() throws Exception {
    Installation installation = new Installation(folder);
    RegisteredBroker broker;
    Login older;
    try (TestServer server = new TestServer(installation, clock)) {
      broker = server.api.addBroker("edge");
      older = server.api.addClient("older");
    }
    backUp(installation);

    List<SeenToken> seen = new ArrayList<>();
    try (TestServer server = new TestServer(installation, clock)) {
      for (Login client : List.of(older, server.api.addClient("newer"))) {
        TokenClaims token = server.api.verifyToken(server.api.token(client), broker, clock);
        seen.add(new SeenToken(token.subject(), token.revision(), token.id()));
      }
    }

    clock.advance(Duration.ofMinutes(1));
    restore(installation);
    try (TestServer server = new TestServer(installation, clock)) {
      Api api = server.api;
      api.revoke(older).expect(200);
      Follower follower = new Follower(api, broker).catchUp();

      api.showTokens(broker.login(), seen).expect(200);
      api.revoke(api.addClient("newer")).expect(200);

      assertThat(follower.catchUp().clients.values())
          .hasSize(2)
          .allMatch(ClientAuthorization::revoked);
    }
  }

  private void backUp(Installation installation) throws Exception {
    if (Postgres.isChosen()) {
      installation.postgres.run(
          "pg_dump",
          "--format=custom",
          "--no-unlogged-table-data",
          "--file=" + folder.resolve("backup"));
    } else {
      Files.copy(installation.dataFolder().resolve("propolis.mv.db"), folder.resolve("backup"));
    }
  }

  private void restore(Installation installation) throws Exception {
    if (Postgres.isChosen()) {
      installation.use(Postgres.create());
      installation.postgres.run(
          "pg_restore", "--no-owner", "--single-transaction", folder.resolve("backup").toString());
    } else {
      Path fresh = Files.createDirectory(folder.resolve("restored"));
      Files.copy(folder.resolve("backup"), fresh.resolve("propolis.mv.db"));
      installation.set("propolis.data-dir", fresh.toString());
    }
  }
}
