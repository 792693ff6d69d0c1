package dev.propolis.tools.internal.kafka;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.stream.DeployedQuery;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.stream.Bounds;
import dev.propolis.tools.internal.stream.ServerMemberships;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows one query. Each message is verified, its results go to Kafka, the place is saved, and
 * only then is it acknowledged. A crash in between repeats records with the same keys.
 */
final class ResultForwarder implements Consumer<ReceivedMessage> {
  private static final Duration STALL = Duration.ofSeconds(5);

  private final String name;
  private final Path stateFile;
  private final Bounds bounds;
  private final ResultRecords records;
  private final Lock lock = new ReentrantLock();
  private @Nullable Followed followed;
  private boolean overdue;

  private record Followed(ServerMemberships server, ResultVerifier verifier) {}

  ResultForwarder(String name, Path stateFile, Bounds bounds, ResultRecords records) {
    this.name = name;
    this.stateFile = stateFile;
    this.bounds = bounds;
    this.records = records;
  }

  /** Learns the query from the server, before the client connects. */
  void prepare(PropolisClient client) {
    DeployedQuery query = client.describeQuery(name, 0);
    lock.lock();
    try {
      followed = resume(client, query);
    } finally {
      lock.unlock();
    }
  }

  String outputTopic() {
    return requireNonNull(followed).verifier().outputTopic();
  }

  @Override
  public void accept(ReceivedMessage message) {
    lock.lock();
    try {
      // Any client that may publish there could otherwise raise the alarm.
      if (message.origin().equals(Optional.of(name + QueryPrincipal.SUFFIX))) {
        forward(message.payload());
      }
    } catch (IOException | RuntimeException e) {
      Notices.say("cannot go on with the query " + Printable.of(name) + ": " + Causes.describe(e));
      message.acknowledgeAfter(CompletableFuture.failedFuture(e));
    } finally {
      lock.unlock();
    }
  }

  /** Reports a silence once. While the bridge waits for Kafka, the silence is its own. */
  void checkAlive() {
    if (!lock.tryLock()) {
      return;
    }
    try {
      if (followed != null) {
        followed.verifier().checkAlive();
      }
      overdue = false;
    } catch (ViolationException e) {
      if (!overdue) {
        // Off this thread, which watches every broker. If it fails, the sink ends the bridge.
        var unused = CompletableFuture.runAsync(() -> records.write(e).join());
      }
      overdue = true;
    } finally {
      lock.unlock();
    }
  }

  private void forward(byte[] payload) throws IOException {
    long start = System.nanoTime();
    Followed current = requireNonNull(followed);
    try {
      for (WindowResult result : current.verifier().accept(payload)) {
        records.write(result, current.verifier().columns()).join();
      }
    } catch (ViolationException e) {
      if (e.kind() == ViolationException.Kind.FORGED && followSuccessor(current)) {
        forward(payload);
        return;
      }
      records.write(e).join();
    }
    PrivateFiles.write(stateFile, current.verifier().state());
    if (System.nanoTime() - start > STALL.toNanos()) {
      // What was queued meanwhile is late through no fault of the broker, as after a restart.
      followed = resume(current.server().client(), current.server().atStart());
    }
  }

  private boolean followSuccessor(Followed current) {
    Optional<DeployedQuery> now = current.server().successor();
    if (now.isEmpty()) {
      return false;
    }
    Notices.say("the query " + Printable.of(name) + " has been deployed anew");
    followed = resume(current.server().client(), now.get());
    return true;
  }

  private Followed resume(PropolisClient client, DeployedQuery query) {
    ServerMemberships server = new ServerMemberships(client, name, query);
    try {
      ResultVerifier verifier =
          bounds
              .apply(ResultVerifier.builder(query.rootKey(), query.manifest(), server::after))
              .build();
      if (Files.exists(stateFile)) {
        // The state of an earlier deployment is of no use, and is replaced.
        var unused = verifier.resume(Files.readAllBytes(stateFile));
      }
      return new Followed(server, verifier);
    } catch (IOException | CommandException | ViolationException e) {
      throw new IllegalStateException("cannot resume from " + stateFile + ": " + e.getMessage());
    }
  }
}
