package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.feed.FeedPage;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FeedPagingTest extends PolicyFixture {
  private static final int FLEET = 10_000;

  @Test
  void aRoleChangeForTenThousandClientsComesInPagesThatSkipNothing() throws Exception {
    String role = policy.role("fleet");
    // Straight into the tables, as 20,000 requests would each wait for the disk.
    server
        .database()
        .sql(
            "INSERT INTO client (name, created_at, revision) SELECT 'd' || X, NOW(), X FROM "
                + TestServer.numbers(FLEET))
        .update();
    server
        .database()
        .sql("INSERT INTO role_client SELECT 'fleet', name FROM client WHERE name LIKE 'd%'")
        .update();
    server
        .database()
        .sql("INSERT INTO broker_client SELECT 'edge', name FROM client WHERE name LIKE 'd%'")
        .update();
    policy.rule(role, "allow pub dev/${{clientid}}");

    Follower follower = new Follower(api, broker);
    follower.revision = FLEET;
    FeedPage first = follower.next(0);
    assertThat(first.more()).isTrue();
    // One that is behind the reader changes, and one that is ahead of it.
    String behind = first.clients().get(first.clients().size() - 1).client();
    String ahead =
        server
            .database()
            .sql("SELECT name FROM client ORDER BY revision DESC FETCH FIRST ROW ONLY")
            .query(String.class)
            .single();
    api.revoke(new Login(behind, "")).expect(200);
    api.revoke(new Login(ahead, "")).expect(200);
    follower.catchUp();

    assertThat(follower.pages).isBetween(FLEET / 200, FLEET / 200 + 3);
    for (int i = 1; i <= FLEET; i++) {
      String name = "d" + i;
      assertThat(follower.rulesOf(name))
          .isEqualTo(
              name.equals(behind) || name.equals(ahead)
                  ? List.of()
                  : List.of("allow pub dev/" + name));
    }
  }

  @Test
  void largePoliciesMakeShortPages() throws Exception {
    Follower follower = new Follower(api, broker);
    follower.revision =
        server.database().sql("SELECT revision FROM ledger_lock").query(Long.class).single();
    List<String> filters = IntStream.range(0, 30).mapToObj(i -> i + "x".repeat(1000)).toList();
    for (int i = 0; i < 12; i++) {
      api.known(api.addClient("large" + i, filters, List.of()));
    }

    assertThat(follower.next(0).clients().size()).isLessThan(12);
    assertThat(follower.catchUp().clients).hasSize(12);
  }
}
