package dev.propolis.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.query.LocalQuery;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.query.Query;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.audit.AuditRecord;
import dev.propolis.query.internal.audit.Field;
import dev.propolis.query.internal.audit.LogSegment;
import dev.propolis.tee.TeeContext;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How small the stream TA's audit log is, and how fast a consumer replays it. */
class AuditLogBench {
  private static final int WINDOWS = 10;
  private static final int REPLAYS = 100;

  @ParameterizedTest
  @CsvSource({
    "winsum, 1000000, 1000",
    "winsum, 1000000, 10000",
    "power, 1000000, 1000",
    "power, 1000000, 10000",
    "winsum, 1000, 1000"
  })
  void compressionAndReplay(String example, int perWindow, int batchSize, @TempDir Path folder)
      throws Exception {
    Query query =
        Query.parse(
            LocalQuery.example(example)
                .replaceAll("WINDOW\\([^)]*", "WINDOW(ss, 1")
                .replaceAll("'[0-9]+s'", "'0s'"));
    try (TeeContext tee = LocalQuery.simulator(folder);
        LocalQuery run = new LocalQuery(tee, query, 1, 0, List.of("a"))) {
      feed(run, query.streams().get(0), perWindow, batchSize);
      List<byte[]> messages = run.messages();
      long plain = 0;
      long compressed = 0;
      long records = 0;
      for (byte[] message : messages) {
        for (byte[] segment : run.open(message).segments()) {
          compressed += segment.length;
          for (AuditRecord record : LogSegment.decode(segment).records()) {
            plain += sizeInPapersLayout(record);
            records++;
          }
        }
      }
      Results.add(
          String.format(
              Locale.ROOT,
              "audit log, %s, windows of %d, batches of %d (simulator): %d records, %d bytes in the paper's layout, %d compressed, %.1f times; %.0f records replayed a second",
              example,
              perWindow,
              batchSize,
              records,
              plain,
              compressed,
              (double) plain / compressed,
              records / secondsToVerify(run, messages)));
    }
  }

  private static void feed(LocalQuery run, StreamDeclaration stream, int perWindow, int batchSize)
      throws Exception {
    BatchWriter writer = LocalQuery.writer(stream);
    SplittableRandom random = new SplittableRandom(1);
    for (long event = 0; event < (long) WINDOWS * perWindow; event++) {
      writer.setNumber(0, 1_700_000_000_000L + event * 1000 / perWindow);
      for (int column = 1; column < stream.columns().size(); column++) {
        writer.setNumber(
            column,
            stream.columns().get(column).name().equals("property") ? 1 : random.nextInt(13));
      }
      writer.endEvent();
      if (writer.events() == batchSize || writer.isFull()) {
        run.send("a", stream, writer.take());
      }
    }
    run.send("a", stream, writer.finish());
  }

  /**
   * Figure 6 of the paper: 2 bytes of type, 4 of time, 4 for each id or watermark, 2 for a window
   * or a count, and 8 for a hint. What only we record (sequences, send times, gaps, checkpoints)
   * counts as nothing here, though it is in the compressed size.
   */
  private static int sizeInPapersLayout(AuditRecord record) {
    int execution = 2 + 4 + 3 * 2;
    return switch (record.kind()) {
      case INGRESS -> 2 * (2 + 4 + 4);
      case EGRESS -> 2 + 4 + 4;
      case SEGMENT, SMALL_SEGMENT -> 2 + 4 + 4 + 2 + 4;
      case CLOSE -> execution + 4 * (int) record.get(Field.OUTPUTS);
      case RUN ->
          execution
              + 4
              + 4
              + (record.get(Field.SECOND_INPUT) == 0 ? 0 : 4)
              + (record.get(Field.HINT) == 0 ? 0 : 8);
      default -> 0;
    };
  }

  /** The median, with the checks of signatures, the decoding and the verifier's start. */
  private static double secondsToVerify(LocalQuery run, List<byte[]> messages) throws Exception {
    double[] seconds = new double[REPLAYS];
    for (int i = -REPLAYS; i < REPLAYS; i++) {
      long start = System.nanoTime();
      ResultVerifier verifier = run.verifier();
      List<WindowResult> results = LocalQuery.accept(verifier, messages);
      verifier.checkWhole();
      seconds[Math.max(0, i)] = (System.nanoTime() - start) / 1e9;
      assertThat(results).filteredOn(result -> !result.rows().isEmpty()).hasSize(WINDOWS);
    }
    Arrays.sort(seconds);
    return seconds[REPLAYS / 2];
  }
}
