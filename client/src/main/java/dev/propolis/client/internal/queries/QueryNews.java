package dev.propolis.client.internal.queries;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.rate.TokenBucket;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.stream.QueryNotice;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Knows which queries concern the client. Each token says so, and between tokens it asks the
 * authorization server when the broker's notice differs. A broker can thus only delay the news.
 */
public final class QueryNews {
  private static final Duration RECHECK = Duration.ofMillis(500);

  private final TokenSource server;
  private final Sources sources;
  private final Runnable onStreams;
  private final TokenBucket questions = new TokenBucket(5, Duration.ofSeconds(2), System::nanoTime);
  private final Backoff backoff = new Backoff();
  private volatile ClientQueries known = ClientQueries.NONE;
  private volatile ClientQueries atStart = ClientQueries.NONE;
  private @Nullable Runnable onOutputs;
  private @Nullable AccessToken token;
  private @Nullable QueryNotice notice;
  private boolean inDoubt;
  private boolean asking;
  private boolean stopped;

  /** {@code onStreams} runs whenever the client is told that it is a source. */
  public QueryNews(TokenSource server, Sources sources, Runnable onStreams) {
    this.onStreams = onStreams;
    this.server = server;
    this.sources = sources;
  }

  /** Has the outputs kept up to date too. {@code listener} hears of changes, and must not block. */
  public synchronized void followOutputs(Runnable listener) {
    onOutputs = listener;
  }

  public List<ClientQueries.Output> outputs() {
    return known.outputs();
  }

  /** Whether the first token has listed the query's output. */
  public boolean wasOutputAtStart(String name) {
    return atStart.outputs().stream().anyMatch(output -> output.name().equals(name));
  }

  /** A reconnect under the same token is no news. */
  @SuppressWarnings("ReferenceEquality") // Each answer of the server is its own instance.
  public synchronized void onAuthenticated(Credentials credentials) {
    AccessToken access = credentials.access();
    if (access != null && access != token) {
      atStart = token == null ? access.queries() : atStart;
      token = access;
      adopt(access.queries());
      askIfInDoubt();
    }
  }

  /** Returns whether the packet was a notice, and is thus dealt with. */
  public boolean take(Mqtt5Publish packet) {
    if (!packet.getTopic().toString().equals(QueryNotice.TOPIC)) {
      return false;
    }
    packet.acknowledge();
    try {
      onNotice(QueryNotice.parse(packet.getPayloadAsBytes()));
    } catch (FormatException e) {
      // The next token brings the news all the same.
    }
    return true;
  }

  public synchronized void stop() {
    stopped = true;
  }

  public synchronized void onNotice(QueryNotice told) {
    notice = told;
    if (told.shared()) {
      sources.onShared();
    }
    askIfInDoubt();
  }

  private void askIfInDoubt() {
    inDoubt =
        notice != null
            && (!notice
                    .sources()
                    .equals(
                        known.streams().stream()
                            .map(ClientQueries.Input::query)
                            .collect(Collectors.toSet()))
                || (onOutputs != null
                    && !notice
                        .outputs()
                        .equals(
                            known.outputs().stream()
                                .map(ClientQueries.Output::query)
                                .collect(Collectors.toSet()))));
    if (inDoubt && !asking) {
      asking = true;
      Threads.POOL.execute(this::ask);
    }
  }

  private void ask() {
    while (takeTurn()) {
      try {
        onAnswer(
            server.call(ClientQueries.PATH, Map.of(), "to list the queries", ClientQueries::read));
      } catch (PropolisException e) {
        onFailure();
        return;
      }
    }
  }

  private synchronized boolean takeTurn() {
    asking = inDoubt && !stopped;
    if (asking && !questions.take()) {
      Threads.after(RECHECK).execute(this::ask);
      return false;
    }
    inDoubt = false;
    return asking;
  }

  private synchronized void onAnswer(ClientQueries answer) {
    backoff.reset();
    adopt(answer);
  }

  private synchronized void onFailure() {
    inDoubt = true;
    Threads.after(backoff.next()).execute(this::ask);
  }

  private void adopt(ClientQueries told) {
    boolean outputsChanged = !told.outputs().equals(known.outputs());
    known = told;
    sources.adopt(told.streams());
    if (!told.streams().isEmpty()) {
      onStreams.run();
    }
    if (outputsChanged && onOutputs != null) {
      onOutputs.run();
    }
  }
}
