package dev.propolis.tools.internal.install;

import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.grant.KeyCertificate;
import dev.propolis.protocol.internal.grant.TimeAnswer;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Unreachable;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * The server's answer to a broker's request for the time. That one call tries the address, the
 * certificate and the broker's secret, and its answer the root key and the clock.
 *
 * @param skew how far this machine is ahead, beyond what the call's duration explains
 */
record ServerTime(
    HttpsUrl url, KeyCertificate signer, Instant time, Duration skew, List<X509Certificate> chain) {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  static ServerTime ask(ExtensionConfig settings, Clock clock)
      throws IOException, CommandException {
    HttpsUrl url = settings.serverUrl();
    HttpClient http = PemTrust.httpClient(settings.caFile(), TIMEOUT);
    HttpRequest request =
        HttpRequest.newBuilder(url.endpoint("/time"))
            .timeout(TIMEOUT)
            .header(
                "Authorization",
                HttpsUrl.basicAuthorization(settings.audience(), settings.brokerSecret()))
            .header("Content-Type", "application/octet-stream")
            .POST(HttpRequest.BodyPublishers.ofByteArray(Entropy.bytes(TimeAnswer.NONCE_SIZE)))
            .build();
    Instant before = clock.instant();
    HttpResponse<byte[]> answer = send(http, request, url);
    Instant after = clock.instant();
    try {
      WireReader reader = WireReader.object(ObjectType.TIME_ANSWER, answer.body());
      KeyCertificate signer = KeyCertificate.read(reader);
      reader.bytes(TimeAnswer.NONCE_SIZE);
      Instant time = reader.time();
      Instant nearest = time.isBefore(before) ? before : time.isAfter(after) ? after : time;
      return new ServerTime(
          url,
          signer,
          time,
          Duration.between(time, nearest),
          Stream.of(answer.sslSession().orElseThrow().getPeerCertificates())
              .map(X509Certificate.class::cast)
              .toList());
    } catch (FormatException e) {
      throw new CommandException(url + " does not answer as a Propolis authorization server");
    }
  }

  private static HttpResponse<byte[]> send(HttpClient http, HttpRequest request, HttpsUrl url)
      throws CommandException {
    try {
      HttpResponse<byte[]> response = http.send(request, HttpResponse.BodyHandlers.ofByteArray());
      if (response.statusCode() == 401) {
        throw new CommandException(url + " refuses this broker's <audience> and <secret>");
      } else if (response.statusCode() != 200) {
        throw new CommandException(url + " answers with HTTP " + response.statusCode());
      }
      return response;
    } catch (IOException e) {
      throw Unreachable.because(e, url, "<ca-file>");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandException("interrupted");
    }
  }
}
