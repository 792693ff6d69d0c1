package dev.propolis.as.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.BrokerApi.BrokerAddress;
import dev.propolis.as.internal.brokers.BrokerAddresses;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.settings.Settings;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/**
 * Writes a client's properties file for each broker. It holds its CAs, and so needs no other file.
 */
@Component
@WhenConsoleIsOn
record ClientFiles(BrokerStore brokers, BrokerAddresses addresses, Settings settings) {
  /**
   * {@code url} holds the file itself, so the server need not keep it. It is empty if the broker
   * has no address.
   */
  record Download(String audience, Optional<String> url) {
    @Override
    public String toString() {
      return audience;
    }
  }

  List<Download> with(List<Shown.Field> credentials) {
    return brokers.audiences().stream()
        .map(
            audience ->
                new Download(
                    audience,
                    addresses
                        .find(audience)
                        .map(address -> asUrl(text(audience, address, credentials)))))
        .toList();
  }

  private String text(String audience, BrokerAddress address, List<Shown.Field> credentials) {
    return line("format.version", 1)
        + line("as.url", settings.issuer())
        + line("audience", audience)
        + line("broker.host", address.host())
        + line("broker.port", address.port())
        + line("tee.accept-development", address.acceptDevelopmentTee())
        + credentials.stream()
            .map(field -> line(field.key(), field.value()))
            .collect(Collectors.joining())
        + line("as.ca.certificates", address.serverCa())
        + line("ca.certificates", address.brokerCa());
  }

  private static String line(String key, Object value) {
    return key + "=" + value.toString().replace("\\", "\\\\").replace("\n", "\\n") + "\n";
  }

  private static String asUrl(String text) {
    return "data:application/octet-stream;base64,"
        + Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
