package dev.propolis.client.internal.outgoing;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.protocol.internal.e2e.Draft;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The e2e messages that are about to leave together, under one signature. Not thread-safe. */
final class SigningBatch {
  private static final long BUSY_NANOS = 5_000_000;

  private record Member(PendingPublish entry, Composer.Step.ToSign step) {}

  private final List<Member> members = new ArrayList<>();
  private final LongSupplier nanos;
  private boolean shared;
  private long signedAtNanos;

  SigningBatch(LongSupplier nanos) {
    this.nanos = nanos;
  }

  /**
   * Whether several messages have left a moment ago, so that the next is likely to have company. A
   * publisher that waits for each answer never sees this.
   */
  boolean wasJustShared() {
    return shared && nanos.getAsLong() - signedAtNanos < BUSY_NANOS;
  }

  boolean isEmpty() {
    return members.isEmpty();
  }

  /** Whether the step can follow those that are here without their leaving first. */
  boolean takes(Composer.Step step) {
    return step instanceof Composer.Step.ToSign next
        && (members.isEmpty() || members.get(0).step().draft().canShareSignatureWith(next.draft()));
  }

  void add(PendingPublish entry, Composer.Step.ToSign step) {
    members.add(new Member(entry, step));
  }

  /** Signs them, and hands them over in their order. */
  void release(BiConsumer<PendingPublish, Supplier<Mqtt5Publish>> sender) {
    if (members.isEmpty()) {
      return;
    }
    List<Member> leaving = List.copyOf(members);
    members.clear();
    shared = leaving.size() > 1;
    signedAtNanos = nanos.getAsLong();
    List<byte[]> records =
        Draft.finishTogether(leaving.stream().map(member -> member.step().draft()).toList());
    for (int i = 0; i < leaving.size(); i++) {
      Member member = leaving.get(i);
      byte[] record = records.get(i);
      sender.accept(member.entry(), () -> member.step().packetOf().apply(record));
    }
  }
}
