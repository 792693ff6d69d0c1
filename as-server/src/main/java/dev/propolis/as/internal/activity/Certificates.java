package dev.propolis.as.internal.activity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.ActivityApi.CertificateUse;
import dev.propolis.adminapi.internal.ActivityApi.Expiry;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryKind;
import dev.propolis.as.internal.brokers.BrokerAddresses;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.PublicCertificates;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The certificates that the server knows of. */
@Component
final class Certificates {
  private static final Logger LOG = LoggerFactory.getLogger(Certificates.class);

  private final PublicCertificates own;
  private final BrokerStore brokers;
  private final BrokerAddresses addresses;
  private final ConnectionStore reports;

  Certificates(
      PublicCertificates own,
      BrokerStore brokers,
      BrokerAddresses addresses,
      ConnectionStore reports) {
    this.own = own;
    this.brokers = brokers;
    this.addresses = addresses;
    this.reports = reports;
  }

  List<Expiry> of(Choice choice) {
    List<Expiry> found = new ArrayList<>();
    if (choice.equals(Choice.ALL)) {
      shown()
          .forEach(
              each ->
                  found.add(
                      expiry(
                          found.isEmpty() ? CertificateUse.SERVER : CertificateUse.LOAD_BALANCER,
                          Optional.empty(),
                          ReportedCertificate.of(each))));
    }
    for (String audience : brokers.audiences()) {
      if (choice.client().isEmpty() && choice.takesBroker(audience)) {
        Optional<String> broker = Optional.of(audience);
        reports
            .certificatesOf(audience)
            .forEach(each -> found.add(expiry(CertificateUse.BROKER, broker, each)));
        addresses
            .find(audience)
            .ifPresent(
                address -> {
                  in(address.serverCa())
                      .forEach(each -> found.add(expiry(CertificateUse.SERVER_CA, broker, each)));
                  in(address.brokerCa())
                      .forEach(each -> found.add(expiry(CertificateUse.BROKER_CA, broker, each)));
                });
      }
    }
    return found.stream().distinct().toList();
  }

  /** A load balancer's file that has gone must not take the console's first page with it. */
  private List<X509Certificate> shown() {
    try {
      return own.current();
    } catch (BadSettingException e) {
      LOG.warn("The list of expiries lacks this server's certificates: {}", e.getMessage());
      return List.of();
    }
  }

  private static Stream<ReportedCertificate> in(String pem) {
    try {
      return CertificateFactory.getInstance("X.509")
          .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
          .stream()
          .map(each -> ReportedCertificate.of((X509Certificate) each));
    } catch (CertificateException e) {
      throw new IllegalStateException("a stored certificate is damaged", e);
    }
  }

  private static Expiry expiry(
      CertificateUse use, Optional<String> broker, ReportedCertificate certificate) {
    return new Expiry(
        certificate.expiresAt(),
        ExpiryKind.CERTIFICATE,
        Optional.of(use),
        broker,
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.of(certificate.subject()));
  }
}
