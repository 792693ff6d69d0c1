package dev.propolis.proxy.internal.store;

import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The Subscription Identifiers that a device has given in its session. No envelope covers those of
 * a delivery, and a device may choose its handler by them, so the broker could otherwise hand a
 * plain message to the handler of a protected topic. Thread-safe.
 */
public final class SubscriptionIds {
  /** Messages for a subscription can still be on their way when it has been replaced. */
  private record Given(TopicFilter filter, int id, int replacedId) {}

  private final Map<String, Given> bySubscription = new HashMap<>();
  private final @Nullable Path file;

  /** Without a file, they end with the connection, as its session does. */
  SubscriptionIds(@Nullable Path file) throws IOException {
    this.file = file;
    if (file == null || Files.notExists(file)) {
      return;
    }
    try {
      WireReader reader = WireReader.object(ObjectType.SUBSCRIPTION_IDS, Files.readAllBytes(file));
      while (reader.remaining() > 0) {
        String subscription = reader.text16();
        bySubscription.put(
            subscription,
            new Given(TopicFilter.ofSubscription(subscription), reader.u31(), reader.u31()));
      }
    } catch (FormatException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  /** Undoes {@link #add} after a refusal. */
  public interface Undo {
    void run() throws IOException;
  }

  /** Call it before SUBSCRIBE is sent. */
  public synchronized Undo add(String subscription, TopicFilter filter, int id) throws IOException {
    Given earlier = bySubscription.get(subscription);
    set(subscription, new Given(filter, id, earlier == null ? id : earlier.id()));
    return () -> set(subscription, earlier);
  }

  public void remove(String subscription) throws IOException {
    set(subscription, null);
  }

  /** Returns the identifiers of the subscriptions that match, for a message of our own. */
  public synchronized List<Integer> matching(String topic) {
    return bySubscription.values().stream()
        .filter(each -> each.filter().matches(topic))
        .map(Given::id)
        .distinct()
        .toList();
  }

  /** Returns those of the broker's identifiers that can belong to a message on this topic. */
  public synchronized List<Integer> fitting(String topic, List<Integer> claimed) {
    if (claimed.isEmpty()) {
      return claimed;
    }
    Set<Integer> matching = new HashSet<>();
    for (Given each : bySubscription.values()) {
      if (each.filter().matches(topic)) {
        matching.addAll(List.of(each.id(), each.replacedId()));
      }
    }
    return claimed.stream().filter(matching::contains).toList();
  }

  synchronized void clear() throws IOException {
    if (!bySubscription.isEmpty()) {
      bySubscription.clear();
      save();
    }
  }

  private synchronized void set(String subscription, @Nullable Given given) throws IOException {
    Given earlier =
        given == null
            ? bySubscription.remove(subscription)
            : bySubscription.put(subscription, given);
    if (!Objects.equals(earlier, given)) {
      save();
    }
  }

  private void save() throws IOException {
    if (file != null) {
      WireWriter writer = WireWriter.object(ObjectType.SUBSCRIPTION_IDS);
      bySubscription.forEach(
          (subscription, given) ->
              writer.text16(subscription).u32(given.id()).u32(given.replacedId()));
      SecretFile.replace(file, writer.toByteArray());
    }
  }
}
