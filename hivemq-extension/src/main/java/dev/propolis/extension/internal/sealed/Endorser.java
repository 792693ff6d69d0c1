package dev.propolis.extension.internal.sealed;

import dev.propolis.extension.internal.as.AuthorizationServer;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.protocol.internal.wire.Printable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries the AS's challenge to the relay, and its endorsement back, once after each start. */
public final class Endorser implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Endorser.class);
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  private final Relay relay;
  private final Optional<Bytes> wrappedStreamIdentity;
  private final AuthorizationServer server;
  private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();
  private final Thread thread = new Thread(this::tryUntilDone, "propolis-endorser");

  private Endorser(Relay relay, Optional<Bytes> wrappedStreamIdentity, AuthorizationServer server) {
    this.relay = relay;
    this.wrappedStreamIdentity = wrappedStreamIdentity;
    this.server = server;
  }

  public static Endorser start(
      Relay relay, Optional<Bytes> wrappedStreamIdentity, AuthorizationServer server) {
    Endorser endorser = new Endorser(relay, wrappedStreamIdentity, server);
    endorser.thread.setDaemon(true);
    endorser.thread.start();
    return endorser;
  }

  /**
   * Completes when the first attempt has ended, well or not. The relay opens a stream instance for
   * it, so it needs the secure memory that a query would take.
   */
  public CompletableFuture<Void> firstAttempt() {
    return firstAttempt;
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void tryUntilDone() {
    try {
      for (long pause = FIRST_PAUSE.toMillis();
          !attempt();
          pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis())) {
        Thread.sleep(pause);
      }
    } catch (InterruptedException e) {
      LOG.debug("The extension is stopping", e);
    }
  }

  private boolean attempt() throws InterruptedException {
    boolean done = false;
    try {
      // By then the AS has answered, and the challenge will not expire in the relay's queue.
      relay.firstReady().get();
      done = exchange();
    } catch (ExecutionException | FormatException | IOException | RuntimeException e) {
      LOG.warn(
          "Propolis cannot show its TEE to the AS, and will try again: {}", Causes.describe(e));
    }
    firstAttempt.complete(null);
    return done;
  }

  /** Returns whether the endorsement covered all that it should. */
  private boolean exchange()
      throws ExecutionException, FormatException, IOException, InterruptedException {
    JsonMembers asked = JsonMembers.parse(server.fetchChallenge().get(), "challenge");
    Bytes challenge = Bytes.copyOf(Base64Url.decode(asked.text("challenge"), "challenge"));
    RelayJob.Result answer = endorse(challenge, wrappedStreamIdentity);
    boolean isWhole = answer.status() == RelayStatus.OK;
    if (!isWhole && wrappedStreamIdentity.isPresent()) {
      LOG.warn(
          "Propolis cannot have its stream TA endorsed, since {}",
          answer.status() == RelayStatus.NOT_AUTHENTIC
              ? "stream-identity.json in the state folder is damaged; delete it and restart"
              : "that TA is missing or old, or secure memory is full");
      answer = endorse(challenge, Optional.empty());
    }
    if (answer.status() != RelayStatus.OK) {
      throw new IOException(
          "the relay refuses, since "
              + (answer.status() == RelayStatus.MALFORMED
                  ? "it is older than the extension"
                  : answer.status().description()));
    }
    log(
        JsonMembers.parse(
            server.sendEndorsement(asked.text("ticket"), answer.body()).get(),
            "answer to an endorsement"));
    return isWhole;
  }

  private RelayJob.Result endorse(Bytes challenge, Optional<Bytes> streamIdentity)
      throws ExecutionException, InterruptedException {
    CompletableFuture<RelayJob.Result> result = new CompletableFuture<>();
    relay
        .instanceFor("")
        .submit(
            new RelayJob(
                RelayOperation.endorse(challenge, streamIdentity),
                null,
                () -> false,
                /* refusable= */ true,
                result::complete));
    return result.get();
  }

  private static void log(JsonMembers answer) throws FormatException {
    String tee =
        "Propolis TEE has the device key %s and TAs built as %s"
            .formatted(
                Printable.of(answer.text("device_key")), Printable.of(answer.text("back_end")));
    switch (answer.text("status")) {
      case "enrolled" -> LOG.info("{}, and is enrolled", tee);
      case "other_device" ->
          LOG.error("{}. ANOTHER DEVICE IS ENROLLED, so sealed topics do not work", tee);
      default -> LOG.info("{}, and waits for `propolis tee enrol`", tee);
    }
  }
}
