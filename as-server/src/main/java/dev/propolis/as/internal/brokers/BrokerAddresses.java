package dev.propolis.as.internal.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.BrokerApi.BrokerAddress;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import java.io.ByteArrayInputStream;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** How clients reach each broker. Only an administrator says so, since a broker is not trusted. */
@Service
public record BrokerAddresses(JdbcClient jdbc, BrokerStore brokers, Ledger ledger, AuditLog audit) {
  /** Two of these fit a client's properties file, which can have 64 KiB. */
  private static final int MAX_CA_LENGTH = 24 * 1024;

  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----");

  public Optional<BrokerAddress> find(String audience) {
    return jdbc.sql("SELECT * FROM broker_address WHERE audience = ?")
        .param(audience)
        .query(
            (row, index) ->
                new BrokerAddress(
                    row.getString("host"),
                    row.getInt("port"),
                    row.getString("broker_ca"),
                    row.getString("server_ca"),
                    row.getBoolean("accept_development_tee")))
        .optional();
  }

  public BrokerAddress set(String audience, BrokerAddress given) {
    if (!given.host().matches("[A-Za-z0-9._:\\[\\]-]{1,253}")) {
      throw Refusal.invalidRequest("The host must be a DNS name or an IP address.");
    }
    BrokerAddress address =
        new BrokerAddress(
            given.host(),
            given.port(),
            certificatesIn(given.brokerCa(), "The broker's CA"),
            certificatesIn(given.serverCa(), "The server's CA"),
            given.acceptDevelopmentTee());
    ledger.run(
        () -> {
          if (!find(brokers.get(audience).audience()).equals(Optional.of(address))) {
            replace(audience, address);
          }
        });
    return address;
  }

  /** Names the server's CAs in every broker's address. */
  String setServerCa(String given) {
    String pem = certificatesIn(given, "The server's CA");
    ledger.run(
        () -> {
          if (jdbc.sql("UPDATE broker_address SET server_ca = ? WHERE server_ca <> ?")
                  .params(pem, pem)
                  .update()
              > 0) {
            audit.change(
                "cas_set", "server", "Set the CAs that clients' files trust for the server");
          }
        });
    return pem;
  }

  /** Names a broker's CAs in its address, if it has one. */
  String setBrokerCa(String audience, String given) {
    String pem = certificatesIn(given, "The broker's CA");
    ledger.run(
        () -> {
          if (jdbc.sql(
                      "UPDATE broker_address SET broker_ca = ? WHERE audience = ? AND broker_ca <> ?")
                  .params(pem, brokers.get(audience).audience(), pem)
                  .update()
              > 0) {
            audit.change(
                "cas_set",
                audience,
                "Set the CAs that clients' files trust for the broker " + audience);
          }
        });
    return pem;
  }

  private void replace(String audience, BrokerAddress address) {
    jdbc.sql("DELETE FROM broker_address WHERE audience = ?").param(audience).update();
    jdbc.sql(
            "INSERT INTO broker_address (audience, host, port, broker_ca, server_ca, accept_development_tee) VALUES (?, ?, ?, ?, ?, ?)")
        .params(
            audience,
            address.host(),
            address.port(),
            address.brokerCa(),
            address.serverCa(),
            address.acceptDevelopmentTee())
        .update();
    audit.change(
        "broker_address_set",
        audience,
        "Set the address of the broker %s to %s, port %d%s"
            .formatted(
                audience,
                address.host(),
                address.port(),
                address.acceptDevelopmentTee()
                    ? ", and its clients' files accept a development TEE"
                    : ""));
  }

  /** Writes the certificates anew, so that nothing else in the text reaches a client's file. */
  private static String certificatesIn(String text, String subject) {
    if (text.contains("PRIVATE KEY")) {
      throw Refusal.invalidRequest(subject + " holds a private key; send the certificates alone.");
    }
    StringBuilder pem = new StringBuilder();
    try {
      for (Matcher blocks = CERTIFICATE.matcher(text); blocks.find(); ) {
        Certificate certificate =
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(blocks.group().getBytes(UTF_8)));
        pem.append("-----BEGIN CERTIFICATE-----\n")
            .append(
                Base64.getMimeEncoder(64, new byte[] {'\n'})
                    .encodeToString(certificate.getEncoded()))
            .append("\n-----END CERTIFICATE-----\n");
      }
    } catch (CertificateException e) {
      throw Refusal.invalidRequest(subject + " holds a damaged certificate.");
    }
    if (pem.isEmpty() || pem.length() > MAX_CA_LENGTH) {
      throw Refusal.invalidRequest(
          subject + " must be X.509 certificates in PEM, of up to 24 KiB.");
    }
    return pem.toString();
  }
}
