package dev.propolis.adminapi.internal;

import dev.propolis.adminapi.internal.Member.ClientName;
import dev.propolis.adminapi.internal.Member.Name;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Who is connected, who was refused, and what expires. A text from a broker or a client has its
 * control characters escaped, and is cut to 256 characters.
 */
public interface ActivityApi {
  /** How long before its end a certificate calls for a warning. */
  Duration WARNING_PERIOD = Duration.ofDays(30);

  /**
   * A connection, by its broker's word.
   *
   * @param client none if it has no token, or if the broker names one that has never had a token
   *     for it
   * @param subscriptions the first 16 of its filters
   * @param queued how many messages wait for it or for its acknowledgement
   */
  record LiveConnection(
      @ClientName Optional<String> client,
      String clientId,
      @Name String broker,
      Optional<String> address,
      Instant since,
      String proof,
      List<String> subscriptions,
      int subscriptionCount,
      int queued) {}

  /**
   * What a broker has last said.
   *
   * @param reporting false if it has been silent for 20 seconds; then none of its connections is
   *     listed
   * @param connected how many connections it says that it has
   * @param listed how many of them are listed
   */
  record BrokerWord(
      @Name String broker,
      boolean reporting,
      Optional<Instant> reportedAt,
      int connected,
      int listed) {}

  /**
   * Connections by their clients' names.
   *
   * @param total on all pages
   */
  record ConnectionPage(
      List<LiveConnection> connections,
      int total,
      List<BrokerWord> brokers,
      Optional<String> nextAfter) {}

  /**
   * Who has refused, and so whose word it is. A client refuses what its own grant does not allow.
   */
  enum RefusalSource {
    SERVER,
    BROKER,
    CLIENT
  }

  /**
   * A refusal and its repeats.
   *
   * @param client a registered name; at a login or a CONNECT, only the one that the caller has
   *     claimed
   * @param clientId of the latest
   * @param cause of the latest
   * @param address of the latest, where the server has refused
   */
  record RecentRefusal(
      RefusalSource source,
      @Name Optional<String> broker,
      @ClientName Optional<String> client,
      Optional<String> clientId,
      String event,
      Optional<String> topic,
      String reason,
      String cause,
      Optional<String> address,
      long count,
      Instant firstAt,
      Instant lastAt) {}

  record RefusalPage(List<RecentRefusal> refusals, Optional<String> nextAfter) {}

  enum ExpiryKind {
    CERTIFICATE,
    SECRET,
    RULE
  }

  /** Whose a certificate is. That of a broker is the broker's word. */
  enum CertificateUse {
    SERVER,
    LOAD_BALANCER,
    BROKER,
    SERVER_CA,
    BROKER_CA
  }

  /**
   * Something that ends.
   *
   * @param description a certificate's subject, or what a rule says
   */
  record Expiry(
      Instant expiresAt,
      ExpiryKind kind,
      Optional<CertificateUse> use,
      @Name Optional<String> broker,
      @ClientName Optional<String> client,
      @Name Optional<String> role,
      Optional<Long> ruleId,
      Optional<String> description) {
    /** Says what it is, in words that are safe on a terminal. */
    @Override
    public String toString() {
      String holder =
          Printable.of(client.or(() -> broker).orElseGet(() -> "the role " + role.orElse("")));
      String what =
          switch (kind) {
            case SECRET -> "the secret of " + holder;
            case RULE -> "rule " + ruleId.orElseThrow() + " of " + holder;
            case CERTIFICATE ->
                switch (use.orElseThrow()) {
                  case SERVER -> "the authorization server's certificate";
                  case LOAD_BALANCER -> "the load balancer's certificate";
                  case BROKER -> "a certificate of the broker " + holder + ", by its own word";
                  case SERVER_CA -> "the server's CA in the files for clients of " + holder;
                  case BROKER_CA -> "the broker's CA in the files for clients of " + holder;
                };
          };
      return what + description.map(text -> " (" + Printable.whole(text) + ")").orElse("");
    }
  }

  record ExpiryPage(List<Expiry> expiries, Optional<String> nextAfter) {}
}
