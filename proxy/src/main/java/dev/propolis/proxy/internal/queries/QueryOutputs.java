package dev.propolis.proxy.internal.queries;

import dev.propolis.client.internal.incoming.Received;
import dev.propolis.client.internal.session.Session;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps all that arrives on queries' output topics from one device, and gives it verified results
 * and violations in its place. Thread-safe.
 */
public final class QueryOutputs {
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  private final String clientId;
  private final Session session;
  private final Settings settings;
  private final BiConsumer<String, byte[]> sender;
  private final Map<String, QueryOutput> byName = new ConcurrentHashMap<>();

  /** Output topics that a resumed session is no longer taken to have a subscription for. */
  private final Set<String> left = new HashSet<>();

  private final AtomicBoolean checking = new AtomicBoolean();

  /** {@code states} are kept only for a {@code lasting} session. */
  public record Settings(Duration maxSilence, boolean lasting, VerifierStates states) {}

  /** {@code sender} takes a topic and a payload that no message from the broker has caused. */
  public QueryOutputs(
      String clientId, Session session, Settings settings, BiConsumer<String, byte[]> sender) {
    this.clientId = clientId;
    this.session = session;
    this.settings = settings;
    this.sender = sender;
  }

  /** Call it before the session connects. */
  public void start() {
    session.queries().followOutputs(this::startChecking);
  }

  /**
   * Returns the payloads to send in the message's place, or null if it has nothing to do with a
   * query.
   */
  public @Nullable List<byte[]> take(Received message) {
    String topic = message.topic();
    String origin = message.origin().orElse("");
    if (message.protection() == ProtectionLevel.SEALED && origin.endsWith(QueryPrincipal.SUFFIX)) {
      return verify(origin.substring(0, origin.length() - QueryPrincipal.SUFFIX.length()), message);
    }
    // Another publisher's JSON could pass for a result.
    return checking.get() && isOutput(topic) ? List.of() : null;
  }

  public synchronized void onUnsubscribed(TopicFilter filter) {
    for (QueryOutput output : List.copyOf(byName.values())) {
      if (filter.matches(output.topic) && !isSubscribed(output.topic)) {
        left.add(output.topic);
        forget(output);
      }
    }
  }

  /** It takes no lock, so that other topics never wait for the authorization server. */
  private boolean isOutput(String topic) {
    return session.queries().outputs().stream().anyMatch(output -> output.topic().equals(topic))
        || byName.values().stream().anyMatch(output -> output.topic.equals(topic));
  }

  private synchronized List<byte[]> verify(String name, Received message) {
    if (left.contains(message.topic()) && !isSubscribed(message.topic())) {
      return List.of();
    }
    QueryOutput output = outputOf(name, message.topic());
    List<byte[]> payloads = output.accept(message);
    if (settings.lasting()) {
      // What the device has not acknowledged comes again, and must then give its results again.
      output
          .state()
          .ifPresent(
              state ->
                  message
                      .acknowledgements()
                      .onceHandled(() -> settings.states().put(clientId, name, state)));
    }
    startChecking();
    return payloads;
  }

  private QueryOutput outputOf(String name, String topic) {
    QueryOutput output = byName.get(name);
    if (output == null || !output.topic.equals(topic)) {
      boolean resumes = output == null && session.sessionPresent() && !left.contains(topic);
      Bytes state = resumes ? settings.states().get(clientId, name).orElse(null) : null;
      output = new QueryOutput(name, topic, session, settings.maxSilence(), state);
      if (resumes && state == null && session.queries().wasOutputAtStart(name)) {
        output.onGap();
      }
      byName.put(name, output);
    }
    return output;
  }

  private void startChecking() {
    if (checking.compareAndSet(false, true)) {
      Threads.after(CHECK_INTERVAL).execute(this::checkAgainAndAgain);
    }
  }

  private void checkAgainAndAgain() {
    if (!session.hasStopped()) {
      try {
        check().forEach(message -> sender.accept(message.getKey(), message.getValue()));
      } finally {
        Threads.after(CHECK_INTERVAL).execute(this::checkAgainAndAgain);
      }
    }
  }

  /** A query that has never sent this device anything is silent too. */
  private synchronized List<Map.Entry<String, byte[]>> check() {
    Set<String> listed = new HashSet<>();
    for (ClientQueries.Output each : session.queries().outputs()) {
      listed.add(each.name());
      boolean resumed =
          session.sessionPresent() && settings.states().get(clientId, each.name()).isPresent();
      if (!byName.containsKey(each.name()) && (isSubscribed(each.topic()) || resumed)) {
        outputOf(each.name(), each.topic());
      }
    }
    List<Map.Entry<String, byte[]>> messages = new ArrayList<>();
    for (QueryOutput output : List.copyOf(byName.values())) {
      if (listed.contains(output.name) || !(output.wasListed || output.isUnknown())) {
        output.wasListed |= listed.contains(output.name);
        output.check().forEach(payload -> messages.add(Map.entry(output.topic, payload)));
      } else {
        forget(output);
        if (output.wasListed) {
          messages.add(Map.entry(output.topic, OutputJson.withdrawn(output.name)));
        }
      }
    }
    return messages;
  }

  private void forget(QueryOutput output) {
    byName.remove(output.name);
    settings.states().remove(clientId, output.name);
  }

  private boolean isSubscribed(String topic) {
    return session.filters().stream().anyMatch(filter -> filter.matches(topic));
  }
}
