package dev.propolis.tools.internal.stack.demo;

import dev.propolis.query.WindowResult;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Draws a {@link Station} as HTML. The page has no script: it reloads each second, and in between
 * its style sheet slides the traces on. A reload drops the focus, so its only link takes that
 * again.
 */
record StationPage(Station.Snapshot shown) {
  /** The style sheet has the same scale. */
  private static final int UNITS_PER_SECOND = 150;

  private static final int SECONDS_SHOWN = 4;
  private static final int HEIGHT = 100;
  private static final int MARGIN = 8;
  private static final int BYTES_SHOWN = 17;

  /** The traces run this far behind, so that there is signal to slide in until the next reload. */
  private static final double LAG_SECONDS = 0.5;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** {@code caption} says where the signal comes from, and which TEE is in use. */
  String html(String caption, boolean live) {
    return """
        <!DOCTYPE html>
        <html lang="en">
        <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        %s
        <title>Propolis demo</title>
        <link rel="icon" href="data:,">
        <link rel="stylesheet" href="station.css">
        </head>
        <body class="%s">
        <header><h1>Propolis <span>sealed ECG through HiveMQ</span></h1>%s</header>
        <main>
        <div class="pair">
        <h2>What the nurse's station reads</h2><h2>What the broker sees of the same messages</h2>
        </div>
        %s
        <h2>What the doctor gets: a summary from the TEE, without the samples</h2>
        %s
        </main>
        <footer>%s</footer>
        </body>
        </html>
        """
        .formatted(
            live ? "<meta http-equiv=\"refresh\" content=\"1\">" : "",
            live ? "live" : "paused",
            live ? "<a href=\"paused\" autofocus>Pause</a>" : "<a href=\"./\" autofocus>Resume</a>",
            shown.messages().entrySet().stream()
                .map(each -> bed(each.getKey(), each.getValue()))
                .collect(Collectors.joining()),
            results(),
            escape(caption));
  }

  private String bed(Bed bed, List<Station.Received> messages) {
    if (messages.isEmpty()) {
      return "<p>Waiting for " + escape(bed.topic()) + "</p>\n";
    }
    Station.Received latest = messages.get(messages.size() - 1);
    return "<div class=\"pair\">\n"
        + figure(
            "plain",
            bed.name() + " (" + bed.signal().name + ")",
            EcgJson.start(latest.payload, 2 * BYTES_SHOWN),
            latest.payload.length,
            messages,
            message -> message.samples)
        + figure(
            "sealed",
            bed.topic(),
            HexFormat.of().formatHex(Ward.ciphertextIn(latest.envelope, BYTES_SHOWN)),
            latest.envelope.length,
            messages,
            StationPage::ciphertextAsSamples)
        + "</div>\n";
  }

  private static short[] ciphertextAsSamples(Station.Received message) {
    short[] samples = new short[message.samples.length];
    ByteBuffer.wrap(Ward.ciphertextIn(message.envelope, samples.length * Short.BYTES))
        .asShortBuffer()
        .get(samples);
    return samples;
  }

  private String figure(
      String side,
      String title,
      String start,
      int size,
      List<Station.Received> messages,
      Function<Station.Received, short[]> samples) {
    return String.format(
        Locale.ROOT,
        """
        <figure class="%s">
        <figcaption><b>%s</b><span><code>%s</code>… %d bytes</span></figcaption>
        <svg viewBox="0 0 %d %d" role="img" aria-label="%s trace"><path d="%s"/></svg>
        </figure>
        """,
        side,
        escape(title),
        escape(start),
        size,
        SECONDS_SHOWN * UNITS_PER_SECOND,
        HEIGHT,
        side,
        trace(
            messages.get(0).position,
            messages.stream()
                .map(samples)
                .flatMapToInt(some -> IntStream.range(0, some.length).map(i -> some[i]))
                .toArray()));
  }

  /** The line breaks off where samples are missing. */
  private String trace(long position, int[] samples) {
    IntSummaryStatistics range =
        IntStream.of(samples).filter(sample -> sample != Recording.MISSING).summaryStatistics();
    double scale = (HEIGHT - 2.0 * MARGIN) / Math.max(1, range.getMax() - range.getMin());
    double leftEdge = shown.seconds() - LAG_SECONDS - SECONDS_SHOWN;
    StringBuilder points = new StringBuilder();
    for (int i = 0; i < samples.length; i++) {
      double x = ((position + i) / shown.hertz() - leftEdge) * UNITS_PER_SECOND;
      if (x >= 0 && samples[i] != Recording.MISSING) {
        double y = MARGIN + (range.getMax() - samples[i]) * scale;
        boolean starts = points.isEmpty() || samples[i - 1] == Recording.MISSING;
        points.append(starts ? 'M' : 'L').append(tenths(x)).append(',').append(tenths(y));
      }
    }
    return points.toString();
  }

  private static double tenths(double value) {
    return Math.round(value * 10) / 10.0;
  }

  private String results() {
    if (shown.violation().isPresent()) {
      return "<p class=\"failed\">Verification failed: " + escape(shown.violation().get()) + "</p>";
    }
    if (shown.results().isEmpty()) {
      return "<p>Waiting for the first window to close</p>";
    }
    return String.format(
        Locale.ROOT,
        """
        <div class="wide"><table>
        <tr><th>Window (UTC)<th>Bed<th>Samples<th>Lowest<th>Highest<th>Sum<th>Check</tr>
        %s</table></div>
        <p>%d signed audit records so far show that no event was dropped, replayed or held back.</p>
        """,
        shown.results().stream().map(StationPage::rows).collect(Collectors.joining()),
        shown.auditRecords());
  }

  private static String rows(WindowResult result) {
    String window = "<tr><td>" + TIME.format(result.start()) + " to " + TIME.format(result.end());
    if (result.status() != WindowResult.Status.COMPLETE) {
      return window + "<td colspan=\"6\" class=\"failed\">" + escape(result) + "</tr>\n";
    }
    return result.rows().stream()
        .map(
            row ->
                row.values().stream()
                    .map(value -> "<td>" + escape(value))
                    .collect(
                        Collectors.joining(
                            "", window, "<td class=\"verified\">verified, complete</tr>\n")))
        .collect(Collectors.joining());
  }

  /** For an element's content. No outside text goes into an attribute. */
  private static String escape(Object text) {
    return text.toString().replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
