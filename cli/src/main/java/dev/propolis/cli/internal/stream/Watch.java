package dev.propolis.cli.internal.stream;

import dev.propolis.cli.internal.CommandException;
import dev.propolis.cli.internal.PrivateFiles;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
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
  private final String principal;
  private final ResultVerifier verifier;
  private final ResultPrinter printer;
  private final SavedLog log;
  private final @Nullable Path state;
  private final CompletableFuture<Integer> status;
  private long wanted;
  private boolean following;

  Watch(
      String name,
      ResultVerifier verifier,
      ResultPrinter printer,
      SavedLog log,
      @Nullable Path state,
      long wanted,
      CompletableFuture<Integer> status)
      throws IOException, CommandException {
    this.verifier = verifier;
    this.printer = printer;
    this.log = log;
    this.state = state == null ? null : state.toAbsolutePath();
    this.wanted = wanted;
    this.status = status;
    principal = name + QueryPrincipal.SUFFIX;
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

  /** Waits for a result that is being printed, so that none is cut off. */
  synchronized void finish() throws IOException {
    printer.finish();
  }

  private void verify(byte[] payload) throws IOException, ViolationException {
    List<WindowResult> results;
    try {
      results = verifier.accept(payload);
    } finally {
      // After the memberships that it made the verifier fetch, and also as evidence of a violation.
      log.add(SavedLog.MESSAGE, payload);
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
