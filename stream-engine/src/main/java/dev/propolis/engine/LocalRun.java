package dev.propolis.engine;

import static java.util.Objects.requireNonNull;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.LargeBodies;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.tee.TeeContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A query that runs under a {@link ThrowawayRoot}, with no broker. Its batches are tables, in which
 * no time is the future. Methods block, and several threads may send at once if each has sources of
 * its own.
 */
public final class LocalRun implements AutoCloseable {
  private static final int BACKLOG_BYTES = 8 << 20;

  private final Semaphore room = new Semaphore(BACKLOG_BYTES);
  private final Map<Integer, ThrowawayRoot.Link> links;
  private final AtomicLong sentAt = new AtomicLong(BatchWriter.END);
  private final QueryEngine engine;
  private final @Nullable Backlog backlog;

  /** A batch that is sealed for the TA, as the relay would hand it over. */
  public static final class Sealed {
    private final QueryEngine.Destination destination;
    private final String topic;
    private final byte[] envelope;

    private Sealed(QueryEngine.Destination destination, String topic, byte[] envelope) {
      this.destination = destination;
      this.topic = topic;
      this.envelope = envelope;
    }
  }

  /** Sees from the results of a query with no window whether rows may still wait in the TA. */
  private static final class Backlog implements Consumer<byte[]> {
    private final Manifest manifest;
    private volatile boolean mayHaveRows;

    Backlog(Manifest manifest) {
      this.manifest = manifest;
    }

    @Override
    public void accept(byte[] output) {
      try {
        OutputMessage.Part part =
            OutputMessage.verify(output, manifest.deployment().taKey()).part();
        if (part != null && part.last()) {
          int rows = part.firstRow() + part.rows().remaining() / (part.width() * Long.BYTES);
          mayHaveRows =
              rows == manifest.program().windows().pacedRows() || part.heading().status() != 0;
        }
      } catch (FormatException | NotAuthenticException e) {
        throw new IllegalStateException("the stream TA's output is not its own", e);
      }
    }
  }

  private LocalRun(
      QueryEngine engine, Map<Integer, ThrowawayRoot.Link> links, @Nullable Backlog backlog) {
    this.backlog = backlog;
    this.engine = engine;
    this.links = links;
  }

  private record StandInRelay(
      ThrowawayRoot root,
      Map<Integer, ThrowawayRoot.Link> links,
      String outputTopic,
      Consumer<byte[]> output)
      implements QueryEngine.Host {
    @Override
    public void onHello(int worker, byte[] hello) throws EngineException {
      try {
        links.put(worker, root.accept(hello));
      } catch (FormatException | NotAuthenticException e) {
        throw new EngineException("the stream TA's hello is refused: " + e.getMessage(), e);
      }
    }

    @Override
    public void publish(byte[] upEnvelope) throws EngineException {
      try {
        output.accept(requireNonNull(links.get(0)).open(outputTopic, upEnvelope));
      } catch (FormatException | NotAuthenticException e) {
        throw new EngineException("the stream TA's output does not open: " + e.getMessage(), e);
      }
    }

    @Override
    public void onLoss(String what) {
      // The caller is also the consumer, and reads that in the results.
    }
  }

  /**
   * Starts a run of a manifest and a membership that {@code root} has signed.
   *
   * @param output takes the TA's signed output messages in order, on the engine's thread
   */
  public static LocalRun start(
      TeeContext tee,
      ThrowawayRoot root,
      StreamIdentity identity,
      byte[] manifest,
      byte[] membership,
      EngineSettings settings,
      Consumer<byte[]> output)
      throws EngineException {
    try {
      Manifest read = Manifest.read(manifest);
      Deployment deployment = read.deployment();
      Backlog backlog = read.program().windows().isPaced() ? new Backlog(read) : null;
      byte[] grant =
          root.grant(
              deployment.name(),
              deployment.audience(),
              identity.publicKey(),
              deployment.outputTopic());
      QueryEngine.Terms terms =
          new QueryEngine.Terms(
              root.rootKey(),
              identity,
              Bytes.copyOf(manifest),
              Bytes.copyOf(membership),
              Bytes.copyOf(grant),
              Optional.empty());
      Map<Integer, ThrowawayRoot.Link> links = new ConcurrentHashMap<>();
      StandInRelay relay =
          new StandInRelay(
              root,
              links,
              deployment.outputTopic(),
              backlog == null ? output : output.andThen(backlog));
      return new LocalRun(QueryEngine.start(tee, terms, settings, relay), links, backlog);
    } catch (FormatException e) {
      throw new EngineException(String.valueOf(e.getMessage()), e);
    }
  }

  /** Sends a batch from a source, waiting while 8 MiB of others are queued. */
  public void send(String principal, String topic, byte[] batch)
      throws EngineException, InterruptedException {
    for (Sealed sealed : seal(principal, topic, batch)) {
      send(sealed);
    }
  }

  /**
   * Seals a batch, once for each stream that it belongs to, so that a benchmark can do so ahead.
   */
  public List<Sealed> seal(String principal, String topic, byte[] batch) throws EngineException {
    List<Sealed> copies = new ArrayList<>();
    try {
      for (QueryEngine.Destination destination : engine.destinations(principal, topic)) {
        byte[] envelope =
            requireNonNull(links.get(destination.worker()))
                .seal(principal, topic, batch, Instant.ofEpochMilli(sentAt.incrementAndGet()));
        copies.add(new Sealed(destination, topic, LargeBodies.leaveOut(envelope, Leg.DOWN)));
      }
    } catch (FormatException e) {
      throw new EngineException(String.valueOf(e.getMessage()), e);
    }
    if (copies.isEmpty()) {
      throw new EngineException(
          Printable.of(principal) + " is no source on the topic " + Printable.of(topic));
    }
    return copies;
  }

  public void send(Sealed sealed) throws EngineException, InterruptedException {
    int size = sealed.envelope.length;
    room.acquire(size);
    var unused =
        engine
            .offer(sealed.destination, sealed.topic, sealed.envelope)
            .whenComplete((done, failure) -> room.release(size));
    Optional<EngineException> end = engine.end();
    if (end.isPresent()) {
      throw end.get();
    }
    // A table is not sent at the pace of live events, so its rows must not wait for the clock.
    for (boolean more = backlog != null; more; more = requireNonNull(backlog).mayHaveRows) {
      drain();
      outcomeOf(engine.tick());
    }
  }

  /** Applies the next version of the membership, after all that was sent before. */
  public void changeMembership(byte[] membership) throws EngineException, InterruptedException {
    drain();
    outcomeOf(engine.changeMembership(Bytes.copyOf(membership)));
  }

  /** Returns once the output has had every result that the batches so far allow. */
  public void drain() throws EngineException, InterruptedException {
    outcomeOf(engine.drain());
  }

  /** Returns each worker's use of secure memory. */
  public List<Answer.Usage> usage() throws EngineException, InterruptedException {
    return outcomeOf(engine.usage());
  }

  @Override
  public void close() {
    engine.close();
  }

  private static <T> T outcomeOf(CompletableFuture<T> future)
      throws EngineException, InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof EngineException cause
          ? cause
          : new EngineException(Causes.describe(e), e);
    }
  }
}
