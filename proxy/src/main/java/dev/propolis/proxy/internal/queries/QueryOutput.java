package dev.propolis.proxy.internal.queries;

import dev.propolis.client.PropolisException;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.session.Session;
import dev.propolis.consumer.internal.QueryFollower;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One query's output on its way to one device. It gathers what the device is to be told. Not
 * thread-safe.
 */
final class QueryOutput implements QueryFollower.Listener {
  private static final Duration RETRY = Duration.ofSeconds(2);

  final String name;
  final String topic;

  /** Whether the authorization server has listed it, so that its absence there means something. */
  boolean wasListed;

  private final Session session;
  private final Duration maxSilence;
  private final Instant since;
  private final List<byte[]> untold = new ArrayList<>();
  private @Nullable Bytes resumeFrom;
  private @Nullable QueryFollower follower;
  private long retryAtNanos = System.nanoTime();
  private boolean unknown;
  private boolean toldOfOutage;

  QueryOutput(
      String name, String topic, Session session, Duration maxSilence, @Nullable Bytes resumeFrom) {
    this.name = name;
    this.topic = topic;
    this.session = session;
    this.maxSilence = maxSilence;
    this.resumeFrom = resumeFrom;
    since = session.now();
  }

  /** Whether the server has said that it has no such query for this client. */
  boolean isUnknown() {
    return unknown;
  }

  void onGap() {
    untold.add(OutputJson.gap(name));
  }

  List<byte[]> accept(ReceivedMessage message) {
    follower().ifPresent(known -> known.accept(message));
    return takeUntold();
  }

  List<byte[]> check() {
    follower().ifPresent(QueryFollower::check);
    if (follower == null && !toldOfOutage && session.now().isAfter(since.plus(maxSilence))) {
      toldOfOutage = true;
      onViolation(
          new ViolationException(
              ViolationException.Kind.SILENT,
              "nothing can be verified, since the authorization server has not described the query"));
    }
    return takeUntold();
  }

  Optional<Bytes> state() {
    return Optional.ofNullable(follower).map(known -> Bytes.copyOf(known.verifier().state()));
  }

  @Override
  public void onResult(WindowResult result, List<Column> columns) {
    untold.add(OutputJson.of(name, result, columns));
  }

  @Override
  public void onViolation(ViolationException violation) {
    untold.add(OutputJson.of(name, violation, session.now()));
  }

  private Optional<QueryFollower> follower() {
    if (follower == null && System.nanoTime() - retryAtNanos >= 0) {
      try {
        follower =
            new QueryFollower(session, name, verifier -> verifier.maxSilence(maxSilence), this);
        if (resumeFrom != null && !follower.verifier().resume(resumeFrom.toByteArray())) {
          onGap();
        }
        resumeFrom = null;
      } catch (PropolisException e) {
        unknown = e.kind() == PropolisException.Kind.TOKEN_REFUSED;
      } catch (ViolationException e) {
        onViolation(e);
      }
      retryAtNanos = System.nanoTime() + RETRY.toNanos();
    }
    return Optional.ofNullable(follower);
  }

  private List<byte[]> takeUntold() {
    List<byte[]> taken = List.copyOf(untold);
    untold.clear();
    return taken;
  }
}
