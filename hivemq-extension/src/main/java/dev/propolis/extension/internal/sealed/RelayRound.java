package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.sealed.RelayAnswer;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Causes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs until each has a result. The relay keeps no state that a repeat could harm, so a job
 * can be sent again after a short response, an evicted key or the instance's death.
 */
final class RelayRound {
  // A key that has left both the cache and storage takes three calls, and must leave room for
  // faults.
  private static final int MAX_FAILURES = 5;
  // An answer is at most a key id longer than its operation, so this leaves the response room too.
  private static final int MAX_REQUEST_SIZE = RelayBatch.MAX_SIZE - 16 * 1024;

  /** A job, and the place of its operation in the call. */
  private record Sent(RelayJob job, int index) {}

  /** An operation that brings a key back, and its place in the call. */
  private record Restoring(int index, boolean fromStorage) {}

  private final InstanceKeys keys;
  private final RelayMetrics metrics;
  private final List<RelayOperation> operations = new ArrayList<>();
  private final List<Sent> sent = new ArrayList<>();
  private final Map<Bytes, Restoring> restorings = new HashMap<>();
  private int size;

  private RelayRound(InstanceKeys keys, RelayMetrics metrics) {
    this.keys = keys;
    this.metrics = metrics;
  }

  /** Makes one call for as many of the unfinished jobs as fit, and records what it answers. */
  static void call(
      RelayChannel channel, Collection<RelayJob> jobs, InstanceKeys keys, RelayMetrics metrics)
      throws IOException {
    RelayRound round = new RelayRound(keys, metrics);
    for (RelayJob job : jobs) {
      if (job.result == null && !round.add(job)) {
        break;
      }
    }
    if (!round.sent.isEmpty()) {
      round.run(channel);
    }
  }

  private boolean add(RelayJob job) {
    ClientKey key = job.key;
    RelayOperation restore = null;
    boolean fromStorage = false;
    if (key != null && job.needsKey && !restorings.containsKey(key.id())) {
      Optional<RelayOperation> load = keys.load(key);
      fromStorage = load.isPresent();
      restore = load.orElseGet(() -> RelayOperation.hello(key.hello()));
    }
    size += job.operation.size() + (restore == null ? 0 : restore.size());
    if (!sent.isEmpty()
        && (size > MAX_REQUEST_SIZE || operations.size() + 2 > RelayBatch.MAX_OPERATIONS)) {
      return false;
    }
    if (key != null && restore != null) {
      restorings.put(key.id(), new Restoring(operations.size(), fromStorage));
      operations.add(restore);
    }
    sent.add(new Sent(job, operations.size()));
    operations.add(job.operation);
    return true;
  }

  private void run(RelayChannel channel) throws IOException {
    RelayJob first = sent.get(0).job();
    try {
      long start = System.nanoTime();
      List<RelayAnswer> answers = channel.call(operations);
      count(answers, System.nanoTime() - start);
      for (Sent each : sent) {
        record(each.job(), answers.get(each.index()), helloStatus(each.job().key, answers));
      }
    } catch (IOException e) {
      if (restorings.values().stream().anyMatch(Restoring::fromStorage)) {
        keys.onFailure(Causes.describe(e));
      }
      throw e;
    } finally {
      // Only the first job is sure to have had the instance to itself, so only it is blamed.
      if (first.result == null && ++first.failures > MAX_FAILURES) {
        first.giveUp();
      }
    }
  }

  private void count(List<RelayAnswer> answers, long tookNanos) {
    metrics.calls().update(tookNanos, TimeUnit.NANOSECONDS);
    metrics.operations().inc(operations.size());
    int hits = 0;
    for (Sent each : sent) {
      if (each.job().key == null || each.job().needsKey) {
        continue;
      }
      if (answers.get(each.index()).status() == RelayStatus.UNKNOWN_KEY) {
        metrics.misses().inc();
      } else {
        hits++;
      }
    }
    metrics.hits().inc(hits);
  }

  /** Returns what the relay said of the key's hello, or OK if this call had none. */
  private RelayStatus helloStatus(@Nullable ClientKey key, List<RelayAnswer> answers) {
    Restoring restoring = key == null || restorings.isEmpty() ? null : restorings.get(key.id());
    if (key == null || restoring == null) {
      return RelayStatus.OK;
    }
    RelayStatus status = answers.get(restoring.index()).status();
    if (restoring.fromStorage() && status != RelayStatus.OK) {
      keys.onLost(key);
      return RelayStatus.OK;
    }
    return status;
  }

  private static void record(RelayJob job, RelayAnswer answer, RelayStatus helloStatus) {
    if (answer.status() != RelayStatus.UNKNOWN_KEY) {
      if (!isPassing(answer.status())) {
        job.result = new RelayJob.Result(answer.status(), answer.body(), false);
      }
    } else if (helloStatus == RelayStatus.OK || isPassing(helloStatus)) {
      job.needsKey = true;
    } else {
      job.result = new RelayJob.Result(helloStatus, new byte[0], true);
    }
  }

  private static boolean isPassing(RelayStatus status) {
    return status == RelayStatus.NO_SPACE
        || status == RelayStatus.INTERNAL
        || status == RelayStatus.NO_TIME;
  }
}
