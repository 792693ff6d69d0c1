package dev.propolis.extension.internal.e2e;

import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.GroupMessage;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.RecordReturn;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The share groups' records that one member has been sent, and can still give back for want of a
 * key. Use it on the connection's thread.
 */
final class ReturnableRecords {
  // No acknowledgement ends a delivery at QoS 0.
  private static final Duration TIME_AT_QOS_0 = Duration.ofSeconds(10);
  private static final int MAX_AT_QOS_0 = 4096;
  private static final long MAX_BYTES_AT_QOS_0 = 8 << 20;

  private record Sent(GroupMessage message, int size) {}

  private final Connection connection;
  // Each of a member's groups can send it the same record.
  private final Map<Bytes, Deque<Sent>> byId = new HashMap<>();
  private int countAtQos0;
  private long bytesAtQos0;

  ReturnableRecords(Connection connection) {
    this.connection = connection;
  }

  void onSending(Message.Delivery delivery) {
    GroupMessage message = delivery.ofGroup();
    if (message == null || !E2eRecord.hasHeader(delivery.payload())) {
      return;
    }
    Bytes id = RecordReturn.idOf(delivery.payload());
    Sent sent = new Sent(message, delivery.payload().length);
    if (delivery.qos() > 0) {
      remember(id, sent);
      message.whenDone(() -> connection.execute(() -> forget(id, sent)));
    } else if (countAtQos0 < MAX_AT_QOS_0 && bytesAtQos0 < MAX_BYTES_AT_QOS_0) {
      remember(id, sent);
      countAtQos0++;
      bytesAtQos0 += sent.size();
      var unused =
          connection.schedule(
              () -> {
                forget(id, sent);
                countAtQos0--;
                bytesAtQos0 -= sent.size();
              },
              TIME_AT_QOS_0);
    }
  }

  /** Returns the message, at most once for each time that it was sent. */
  Optional<GroupMessage> take(Bytes id) {
    Optional<Sent> first = Optional.ofNullable(byId.get(id)).map(Deque::getFirst);
    first.ifPresent(sent -> forget(id, sent));
    return first.map(Sent::message);
  }

  private void remember(Bytes id, Sent sent) {
    byId.computeIfAbsent(id, first -> new ArrayDeque<>(1)).add(sent);
  }

  private void forget(Bytes id, Sent sent) {
    byId.computeIfPresent(
        id,
        (same, all) -> {
          all.remove(sent);
          return all.isEmpty() ? null : all;
        });
  }
}
