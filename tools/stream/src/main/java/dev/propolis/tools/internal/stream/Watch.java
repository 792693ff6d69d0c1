package dev.propolis.tools.internal.stream;

import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Deals with each message of a watch: verifies it, prints its rows, and only then saves the place.
 */
final class Watch {
  private static final int CHECKS_TO_RECOVER = 5;

  private final String principal;
  private final ResultVerifier verifier;
  private final ServerMemberships memberships;
  private final ResultOutput printer;
  private final SavedLog log;
  private final @Nullable Path state;
  private final CompletableFuture<Integer> status;
  private long wanted;
  private boolean following;
  private ViolationException.@Nullable Kind outage;
  private int goodChecks;

  Watch(
      ResultVerifier verifier,
      ServerMemberships memberships,
      ResultOutput printer,
      SavedLog log,
      @Nullable Path state,
      long wanted,
      CompletableFuture<Integer> status)
      throws IOException, CommandException {
    this.verifier = verifier;
    this.memberships = memberships;
    this.printer = printer;
    this.log = log;
    this.state = state == null ? null : state.toAbsolutePath();
    this.wanted = wanted;
    this.status = status;
    principal = memberships.name() + QueryPrincipal.SUFFIX;
    try {
      if (state != null
          && Files.exists(state)
          && Files.size(state) > 0
          && !verifier.resume(Files.readAllBytes(state))) {
        Notices.say("the saved state is of another deployment; starting anew");
      }
    } catch (ViolationException e) {
      throw new CommandException(
          "cannot resume from "
              + Printable.of(String.valueOf(state))
              + " ("
              + e.getMessage()
              + ")");
    }
  }

  /** Notes that the broker may have dropped messages honestly, as when a session ends. */
  synchronized void allowGap() {
    verifier.allowGap();
    try {
      log.add(SavedLog.GAP, new byte[0]);
    } catch (IOException e) {
      status.completeExceptionally(e);
    }
  }

  synchronized void receive(ReceivedMessage message) {
    // The client acknowledges what arrives while it disconnects, so a watch that resumes needs that
    // too.
    if (status.isCompletedExceptionally() || (status.isDone() && state == null)) {
      return;
    }
    if (!message.topic().equals(verifier.outputTopic())
        || !message.origin().equals(Optional.of(principal))) {
      Notices.say(
          "ignoring a message on "
              + Printable.of(message.topic())
              + " that is not from "
              + principal);
      return;
    }
    try {
      verify(message.payload());
    } catch (IOException | ViolationException | RuntimeException e) {
      status.completeExceptionally(e instanceof UncheckedIOException io ? io.getCause() : e);
    }
  }

  /** Says when results stop or lag, once for each outage, and when they are back. */
  synchronized void checkAlive() throws IOException {
    try {
      verifier.checkAlive();
      if (outage != null && ++goodChecks >= CHECKS_TO_RECOVER) {
        Notices.say("results are on time again");
        outage = null;
      }
    } catch (ViolationException e) {
      report(e);
    }
  }

  /** Waits for a result that is being printed, so that none is cut off. */
  synchronized void finish() throws IOException {
    printer.finish();
  }

  private void report(ViolationException trouble) throws IOException {
    goodChecks = 0;
    if (trouble.kind() != outage) {
      printer.print(trouble);
    }
    outage = trouble.kind();
  }

  private void verify(byte[] payload) throws IOException, ViolationException {
    // Until its first checkpoint, a session that resumes can have an earlier deployment's queue.
    if (!following
        && verifier.isOfAnotherDeployment(payload)
        && memberships.successor().isEmpty()) {
      return;
    }
    List<WindowResult> results = List.of();
    boolean isOurs = true;
    try {
      results = verifier.accept(payload);
    } catch (ViolationException e) {
      if (e.kind() == ViolationException.Kind.FORGED && memberships.successor().isPresent()) {
        isOurs = false;
        throw new IOException("the query has been deployed anew; start the watch again");
      } else if (e.kind().isTampering()) {
        throw e;
      }
      // The verifier goes on from a later checkpoint.
      report(e);
    } finally {
      // After the memberships that it made the verifier fetch, and also as evidence of a violation.
      if (isOurs) {
        log.add(SavedLog.MESSAGE, payload);
      }
    }
    if (!following && verifier.isFollowing()) {
      following = true;
      Notices.say("verifying from here on");
    }
    for (WindowResult result : results) {
      wanted -= Math.min(1, printer.print(result));
    }
    if (verifier.hasEnded() && wanted > 0) {
      Notices.say("all sources have ended");
      wanted = 0;
    }
    if (state != null) {
      PrivateFiles.write(state, verifier.state());
    }
    if (wanted <= 0) {
      status.complete(0);
    }
  }
}
