package dev.propolis.cli.internal.stream;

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
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code propolis stream watch}. */
@Command(
    name = "watch",
    description =
        "Print a deployed query's rows as they are verified. Exits with 3 on evidence of tampering.")
final class WatchCommand implements Callable<Integer> {
  private static final int TIMED_OUT = 27;
  private static final Duration SESSION_EXPIRY = Duration.ofDays(1);
  private static final Duration EXPIRY_WITHOUT_STATE = Duration.ofHours(1);

  @Parameters(paramLabel = "NAME", description = "The query.")
  String name;

  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "The client's properties file.")
  Path config;

  @Option(names = "--format", paramLabel = "csv|jsonl", description = "Default: csv.")
  ResultPrinter.Format format = ResultPrinter.Format.CSV;

  @Option(
      names = "--status",
      description = "With jsonl, add a line with each window's status, and one for each outage.")
  boolean withStatus;

  @Option(
      names = "--state",
      paramLabel = "FILE",
      description =
          "Keep the place here, and have the broker queue results for a day, to resume after a restart.")
  @Nullable Path state;

  @Option(
      names = "--save",
      paramLabel = "FILE",
      description = "Append the signed log, for `stream verify`.")
  @Nullable Path save;

  @Mixin Bounds bounds;

  @Option(
      names = "--max-lag",
      paramLabel = "SECONDS",
      description = "From a window's end to its result, for events that are stamped live.")
  @Nullable Integer maxLag;

  @Option(
      names = "-C",
      paramLabel = "COUNT",
      description = "Exit after this many windows with rows.")
  long count = Long.MAX_VALUE;

  @Option(
      names = "-W",
      paramLabel = "SECONDS",
      description = "Exit with status 27 this long after connecting.")
  long timeoutSeconds = Integer.MAX_VALUE;

  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private final CompletableFuture<Watch> watch = new CompletableFuture<>();

  @Override
  public Integer call() throws IOException, CommandException, InterruptedException {
    if (count < 1 || timeoutSeconds < 1 || (maxLag != null && maxLag < 1)) {
      throw new CommandException("-C, -W and --max-lag must be at least 1");
    } else if (withStatus && format != ResultPrinter.Format.JSONL) {
      throw new CommandException("--status needs --format jsonl");
    }
    try (SavedLog log = SavedLog.open(save, true);
        PropolisClient client = client()) {
      DeployedQuery query = client.describeQuery(name, 0);
      log.add(SavedLog.MANIFEST, query.manifest());
      ServerMemberships memberships = new ServerMemberships(client, name, query, log);
      ResultVerifier.Builder builder =
          bounds.apply(ResultVerifier.builder(query.rootKey(), query.manifest(), memberships));
      ResultVerifier verifier =
          (maxLag == null ? builder : builder.maxLag(Duration.ofSeconds(maxLag))).build();
      watch.complete(
          new Watch(
              name,
              verifier,
              memberships,
              new ResultPrinter(verifier.columns(), format, true).withStatus(withStatus),
              log,
              state,
              count,
              status));
      client.connect();
      client.subscribe(verifier.outputTopic(), Qos.AT_LEAST_ONCE, this::receive);
      System.err.println(
          "watching " + Printable.of(name) + " on " + Printable.of(verifier.outputTopic()));
      try {
        return await();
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
    } catch (ViolationException e) {
      return Notices.violation(e);
    }
  }

  private PropolisClient client() {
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

  private int await()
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
        throw new CommandException(
            e.getCause() instanceof IOException io
                ? CommandException.describe(io)
                : String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()));
      }
    }
  }
}
