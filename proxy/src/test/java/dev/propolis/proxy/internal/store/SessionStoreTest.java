package dev.propolis.proxy.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.policy.TopicFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SessionStoreTest {

  private static final Duration MONTH = Duration.ofDays(30);

  @TempDir Path dir;

  private SessionStore storeAfter(Duration time) throws IOException {
    return new SessionStore(dir.resolve("data"), Clock.offset(Clock.systemUTC(), time));
  }

  private SessionStore.Folder connect(SessionStore store, String clientId) throws IOException {
    SessionStore.Folder folder = store.open(clientId, MONTH);
    folder.onConnected(MONTH, true);
    Files.writeString(folder.keyFile(), "keys");
    return folder;
  }

  @Test
  void keysGoWhenTheSessionHasExpiredAndNoSooner() throws IOException {
    SessionStore.Folder crashed = connect(storeAfter(Duration.ZERO), "bed:1");
    Path stranger = Files.createDirectory(dir.resolve("data/notes"));

    storeAfter(MONTH.plusDays(1)).sweep();
    assertThat(crashed.keyFile()).exists();
    storeAfter(MONTH.plusDays(8)).sweep();

    assertThat(crashed.keyFile().getParent()).doesNotExist();
    assertThat(stranger).exists();
  }

  @Test
  void refusedConnectionChangesNothingAndAnEndedSessionLeavesNothing() throws IOException {
    SessionStore store = storeAfter(Duration.ZERO);
    SessionStore.Folder first = connect(store, "bed:1");
    first.close(MONTH);

    store.open("bed:1", Duration.ZERO).abandon();
    storeAfter(MONTH).sweep();
    assertThat(first.keyFile()).exists();
    store.open("bed:1", Duration.ZERO).close(Duration.ZERO);

    assertThat(dir.resolve("data")).isEmptyDirectory();
    assertThat(store.open("bed:1", Duration.ZERO).keyFile()).isNull();
  }

  @Test
  void noIdentifierReachesAnothersFolderOrLeavesTheStore() throws IOException {
    SessionStore store = storeAfter(Duration.ZERO);
    Set<Path> folders = new HashSet<>();

    for (String clientId : List.of("bed:a", "bed:A", "../bed:a", "bed:" + "a".repeat(300))) {
      folders.add(connect(store, clientId).keyFile().getParent());
    }

    assertThat(folders)
        .hasSize(4)
        .allSatisfy(
            folder -> {
              assertThat(folder).hasParent(dir.resolve("data"));
              assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
                  .isEqualTo("rwx------");
            });
  }

  @Test
  void releasedIdentifiersOutlastTheProxyButNotTheSession() throws IOException {
    ReleasedIds before = connect(storeAfter(Duration.ZERO), "bed:1").releasedIds();
    before.addAll(List.of(1, 65_535));
    before.remove(1);

    SessionStore.Folder after = connect(storeAfter(Duration.ZERO), "bed:1");
    assertThat(IntStream.rangeClosed(1, 65_535).filter(after.releasedIds()::contains))
        .containsExactly(65_535);
    after.onConnected(MONTH, false);

    assertThat(after.releasedIds().contains(65_535)).isFalse();
  }

  @Test
  void resumedSessionKnowsItsSubscriptionIdentifiersAndNoOthers(@TempDir Path data)
      throws Exception {
    Duration expiry = Duration.ofHours(1);
    SessionStore sessions = new SessionStore(data, Clock.systemUTC());
    SubscriptionIds given = sessions.open("pump:a", expiry).subscriptionIds();
    given.add("sealed/dose", TopicFilter.of("sealed/dose"), 1);
    given.add("$share/g/weather", TopicFilter.of("weather"), 2);
    given.add("#", TopicFilter.of("#"), 3).run();

    SessionStore.Folder resumed = sessions.open("pump:a", expiry);
    resumed.onConnected(expiry, true);
    assertThat(resumed.subscriptionIds().fitting("weather", List.of(1, 2, 3, 4)))
        .containsExactly(2);

    resumed.onConnected(expiry, false);
    assertThat(sessions.open("pump:a", expiry).subscriptionIds().fitting("weather", List.of(2)))
        .isEmpty();
  }
}
