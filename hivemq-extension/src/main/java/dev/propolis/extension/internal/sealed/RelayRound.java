package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.sealed.RelayAnswer;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs jobs until each has a result. The relay keeps no state that a repeat could harm, so a job
 * can be sent again after a short response, an evicted key or the instance's death.
 */
final class RelayRound {
  private static final int MAX_FAILURES = 3;
  // An answer is at most a key id longer than its operation, so this leaves the response room too.
  private static final int MAX_REQUEST_SIZE = RelayBatch.MAX_SIZE - 16 * 1024;

  private RelayRound() {}

  /** Makes one call for as many of the unfinished jobs as fit, and records what it answers. */
  static void call(RelayChannel channel, Collection<RelayJob> jobs) throws IOException {
    List<RelayJob> sent = new ArrayList<>();
    List<RelayOperation> operations = new ArrayList<>();
    // For each job that was sent: where its hello and its own operation stand in the call.
    Map<Bytes, Integer> helloIndexes = new HashMap<>();
    List<Integer> indexes = new ArrayList<>();
    int size = 0;
    for (RelayJob job : jobs) {
      if (job.result != null) {
        continue;
      }
      ClientKey key = job.key;
      RelayOperation hello =
          key != null && job.needsHello && !helloIndexes.containsKey(key.id())
              ? RelayOperation.hello(key.hello().toByteArray())
              : null;
      size += job.operation.size() + (hello == null ? 0 : hello.size());
      if (!sent.isEmpty()
          && (size > MAX_REQUEST_SIZE || operations.size() + 2 > RelayBatch.MAX_OPERATIONS)) {
        break;
      }
      if (key != null && hello != null) {
        helloIndexes.put(key.id(), operations.size());
        operations.add(hello);
      }
      sent.add(job);
      indexes.add(operations.size());
      operations.add(job.operation);
    }
    if (sent.isEmpty()) {
      return;
    }
    RelayJob first = sent.get(0);
    try {
      List<RelayAnswer> answers = channel.call(operations);
      for (int i = 0; i < sent.size(); i++) {
        RelayJob job = sent.get(i);
        Integer helloIndex = job.key == null ? null : helloIndexes.get(job.key.id());
        record(
            job,
            answers.get(indexes.get(i)),
            helloIndex == null ? RelayStatus.OK : answers.get(helloIndex).status());
      }
    } finally {
      // Only the first job is sure to have had the instance to itself, so only it is blamed.
      if (first.result == null && ++first.failures > MAX_FAILURES) {
        first.giveUp();
      }
    }
  }

  private static void record(RelayJob job, RelayAnswer answer, RelayStatus helloStatus) {
    if (answer.status() != RelayStatus.UNKNOWN_KEY) {
      if (!isPassing(answer.status())) {
        job.result = new RelayJob.Result(answer.status(), answer.body(), false);
      }
    } else if (helloStatus == RelayStatus.OK || isPassing(helloStatus)) {
      job.needsHello = true;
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
