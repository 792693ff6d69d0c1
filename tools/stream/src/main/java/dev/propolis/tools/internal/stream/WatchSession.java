package dev.propolis.tools.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.stream.DeployedQuery;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The connection on which a deployed query is watched. */
public final class WatchSession {
  private static final int TIMED_OUT = 27;
  private static final Duration SESSION_EXPIRY = Duration.ofDays(1);
  private static final Duration EXPIRY_WITHOUT_STATE = Duration.ofHours(1);

  private final String name;
  private final @Nullable Path state;
  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private final CompletableFuture<Watch> watch = new CompletableFuture<>();

  /** When to stop, and how late a result may be. */
  public record Limits(Bounds bounds, @Nullable Integer maxLag, long count, long timeoutSeconds) {}

  /** The {@code state} file keeps the place from one session to the next. */
  public WatchSession(String name, @Nullable Path state) {
    this.name = name;
    this.state = state;
  }

  /** Returns the exit status. */
  public int run(Path config, @Nullable Path save, Limits limits, ResultOutput.Factory output)
      throws IOException, CommandException, InterruptedException, ViolationException {

    try (SavedLog log = SavedLog.open(save, true);
        PropolisClient client = client(config)) {
      DeployedQuery query = client.describeQuery(name, 0);
      log.add(SavedLog.MANIFEST, query.manifest());
      ServerMemberships memberships = new ServerMemberships(client, name, query);
      ResultVerifier.Builder builder =
          limits.bounds.apply(
              ResultVerifier.builder(
                  query.rootKey(),
                  query.manifest(),
                  after -> log.addMemberships(memberships.after(after))));
      ResultVerifier verifier =
          (limits.maxLag == null ? builder : builder.maxLag(Duration.ofSeconds(limits.maxLag)))
              .build();
      watch.complete(
          new Watch(
              verifier,
              memberships,
              output.open(query.manifest()),
              log,
              state,
              limits.count,
              status));
      client.connect();
      client.subscribe(verifier.outputTopic(), Qos.AT_LEAST_ONCE, this::receive);
      System.err.println(
          "watching " + Printable.of(name) + " on " + Printable.of(verifier.outputTopic()));
      try {
        return await(limits.timeoutSeconds);
      } finally {
        if (state == null) {
          // Nobody will resume this session, so nothing more is to be queued for it.
          client
              .async()
              .unsubscribe(verifier.outputTopic())
              .exceptionally(itExpires -> null)
              .completeOnTimeout(null, 1, TimeUnit.SECONDS)
              .join();
        }
      }
    }
  }

  private PropolisClient client(Path config) {
    PropolisClientBuilder builder =
        PropolisClient.builder(config)
            .onEvent(
                event -> {
                  if (event.kind() == ClientEvent.Kind.STOPPED) {
                    status.completeExceptionally(new CommandException(event.toString()));
                  } else {
                    Notices.say(event.toString());
                  }
                  if (event.kind() == ClientEvent.Kind.CONNECTION_LOST
                      || event.kind() == ClientEvent.Kind.QUEUE_OVERFLOW) {
                    var unused = watch.thenAccept(Watch::allowGap);
                  }
                });
    // Without a session, a short loss of the connection would lose messages, and break the chain.
    byte[] place =
        state == null
            ? Entropy.bytes(16)
            : (name + " " + state.toAbsolutePath().normalize()).getBytes(UTF_8);
    return builder
        .clientIdSuffix("watch-" + HexFormat.of().formatHex(Sha256.of(place), 0, 8))
        .persistentSession(state == null ? EXPIRY_WITHOUT_STATE : SESSION_EXPIRY, this::receive)
        .build();
  }

  private void receive(ReceivedMessage message) {
    watch.join().receive(message);
  }

  private int await(long timeoutSeconds)
      throws IOException, CommandException, InterruptedException, ViolationException {
    var unused = status.completeOnTimeout(TIMED_OUT, timeoutSeconds, TimeUnit.SECONDS);
    while (true) {
      try {
        int exitStatus = status.get(1, TimeUnit.SECONDS);
        watch.join().finish();
        return exitStatus;
      } catch (TimeoutException e) {
        watch.join().checkAlive();
      } catch (ExecutionException e) {
        if (e.getCause() instanceof ViolationException violation) {
          throw violation;
        }
        throw new CommandException(CommandException.describe(requireNonNullElse(e.getCause(), e)));
      }
    }
  }
}
