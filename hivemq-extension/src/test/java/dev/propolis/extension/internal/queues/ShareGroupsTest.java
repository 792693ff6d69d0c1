package dev.propolis.extension.internal.queues;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import dev.propolis.extension.internal.SetClock;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.FakeConnection;
import dev.propolis.extension.internal.broker.FakeMessage;
import dev.propolis.extension.internal.broker.FakeQueues;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShareGroupsTest {
  private final FakeQueues queues = new FakeQueues();
  private final SetClock clock = new SetClock();
  private final MetricRegistry metrics = new MetricRegistry();
  private final FakeConnection connection = new FakeConnection("desk");
  private final FakeMessage message = new FakeMessage("ward/a").inGroup("desks/ward/#");

  @TempDir Path dir;

  private ShareGroups start() {
    return new ShareGroups(
        queues, new StateFile(dir.resolve("groups")), new Decisions(metrics, clock), clock);
  }

  private void pass(ShareGroups groups, int seconds) {
    for (int i = 0; i < seconds * 4; i++) {
      groups.advance();
      clock.advance(Duration.ofMillis(250));
    }
  }

  @Test
  void deliveryEndsOnlyOnceItsCopyIsStored() {
    queues.stored = new CompletableFuture<>();
    start().decline(connection, message);
    connection.runTasks();
    assertThat(message.outcome).isNull();

    queues.stored.complete(null);
    connection.runTasks();
    assertThat(message.outcome).isEqualTo("skipped");
  }

  @Test
  void messageThatCannotBeStoredStaysInTheGroupsQueue() {
    queues.stored = CompletableFuture.failedFuture(new IOException());
    start().decline(connection, message);
    connection.runTasks();

    assertThat(message.outcome).isEqualTo("kept queued");
    assertThat(connection.isOpen()).isFalse();
  }

  @Test
  void memberIsAskedAtOnceAndThenEverMoreRarelyUntilThereIsNews() {
    ShareGroups groups = start();
    FakeQueues.FakeMember old = queues.join("old");
    FakeQueues.FakeMember absent = queues.join("absent");
    absent.ready = false;
    groups.setAside(message).join();
    pass(groups, 60);
    assertThat(List.of(old.rounds, absent.rounds)).containsExactly(6, 0);

    message.hasWaited = true;
    groups.setAside(message).join();
    absent.ready = true;
    pass(groups, 1);
    assertThat(List.of(old.rounds, absent.rounds)).containsExactly(6, 1);

    groups.setAside(new FakeMessage("ward/b").inGroup(message.group)).join();
    pass(groups, 1);
    assertThat(List.of(old.rounds, absent.rounds)).containsExactly(7, 2);
  }

  @Test
  void memberThatNeverAnswersHoldsTheOthersUpOnlyForAMoment() {
    ShareGroups groups = start();
    FakeQueues.FakeMember stuck = queues.join("stuck");
    stuck.round = new CompletableFuture<>();
    groups.setAside(message).join();
    pass(groups, 1);
    FakeQueues.FakeMember other = queues.join("other");
    pass(groups, 1);
    assertThat(other.rounds).isZero();
    pass(groups, 4);
    assertThat(List.of(stuck.rounds, other.rounds)).containsExactly(1, 1);
  }

  @Test
  void newsDoesNotHaveALongBacklogSentOverAndOver() {
    ShareGroups groups = start();
    FakeQueues.FakeMember member = queues.join("member");
    queues.setAside.addAll(Collections.nCopies(10_000, message));
    for (int second = 0; second < 60; second++) {
      groups.setAside(message).join();
      pass(groups, 1);
    }
    assertThat(member.rounds).isEqualTo(2);
  }

  @Test
  void messagesWaitAcrossARestartForAsLongAsTheGroupHasAMember() {
    ShareGroups before = start();
    queues.join("absent").ready = false;
    before.setAside(message).join();
    before.advance();
    ShareGroups after = start();
    pass(after, 3600);
    assertThat(queues.setAside).hasSize(1);

    queues.members.clear();
    pass(after, 301);
    assertThat(queues.setAside).isEmpty();
    assertThat(metrics.counter("propolis.delivery.skipped").getCount()).isOne();
  }
}
