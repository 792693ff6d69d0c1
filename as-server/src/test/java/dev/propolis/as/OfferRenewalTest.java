package dev.propolis.as;

import static dev.propolis.protocol.internal.sealed.RelayOperation.in;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferKey;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the server tells a publisher of a subscriber's offer, within its grant and beyond. */
class OfferRenewalTest extends PolicyFixture {
  private static final int DAY = 86_400;
  private static final int BEYOND_THE_GRANT = 3601;

  private Api.Login bed;
  private Api.Login desk;

  /** A token's answer, and the key that its grant names. */
  private final class Issued {
    final SigningKey key;
    final Answer answer;

    Issued(Map<String, ?> parameters) {
      this(parameters, SigningKey.generate());
    }

    Issued(Map<String, ?> parameters, SigningKey key) {
      this.key = key;
      Map<String, Object> request = new HashMap<>(parameters);
      request.put("propolis_key_claim", Api.keyClaim(desk, key));
      answer = api.token(desk, request).expect(200);
    }

    Offer offer(String suffix, int seconds, String filter) throws FormatException {
      return offer(key, suffix, seconds, filter);
    }

    Offer offer(SigningKey signer, String suffix, int seconds, String filter)
        throws FormatException {
      return Offer.create(
          Signer.of(SignedGrant.parse(answer.bytes("propolis_grant")), signer),
          desk.name() + suffix,
          OfferKey.generate(),
          in(0),
          in(seconds),
          List.of(TopicFilter.of(filter)));
    }

    Offer offer() throws FormatException {
      return offer("", 30 * DAY, "ward/#");
    }
  }

  @BeforeEach
  void register() {
    api.protect("ward/#", "e2e").expect(200);
    bed = api.addClient("bed-" + UUID.randomUUID(), List.of("ward/bed/#"), List.of());
    desk = api.addClient("desk-" + UUID.randomUUID(), List.of(), List.of("ward/#"));
  }

  private Map<String, Object> session() {
    return Map.of("client_id", desk.name(), "expiry", DAY);
  }

  private Issued lasting() {
    return new Issued(Map.of("propolis_session", session()));
  }

  private static Answer ask(Api.Login caller, List<String> offers) {
    return api.send(
        "POST",
        OfferRenewal.PATH,
        caller.header(),
        Api.JSON,
        Api.json(Map.of("offers", offers)).getBytes(UTF_8));
  }

  private static OfferRenewal renew(Api.Login caller, Offer offer) throws FormatException {
    return JsonMembers.parse(
            ask(caller, List.of(Base64Url.encode(offer.toByteArray()))).expect(200).body(),
            "answer")
        .objects("offers", OfferRenewal::read)
        .get(0);
  }

  private void assertRefused(Offer offer) throws FormatException {
    assertThat(renew(bed, offer)).isEqualTo(OfferRenewal.REFUSED);
  }

  @Test
  void lastingSessionsOfferIsRenewedForATokensLifetimeAtATimeUntilTheSessionEnds()
      throws Exception {
    Offer offer = lasting().offer();
    Instant end = in(3600 + DAY);
    pass(BEYOND_THE_GRANT);
    OfferRenewal renewal = renew(bed, offer);
    assertThat(renewal.until()).isEqualTo(in(3600));
    assertThat(renewal.allows("ward/bed/pulse")).isTrue();

    pass(DAY - 60);
    assertThat(renew(bed, offer).until()).isEqualTo(end);
    pass(60);
    assertRefused(offer);
  }

  @Test
  void renewalStaysWithinTheEndThatTheSubscriberSigned() throws Exception {
    Offer offer = lasting().offer("", 4000, "ward/#");
    pass(BEYOND_THE_GRANT);
    assertThat(renew(bed, offer).until()).isEqualTo(offer.expiresAt());
    pass(400);
    assertRefused(offer);
  }

  @Test
  void stolenKeyCannotGiveItselfASession() throws Exception {
    Offer ofACleanSession = new Issued(Map.of()).offer();
    Offer underAnotherIdentifier = lasting().offer(":thief", DAY, "ward/#");
    assertThat(renew(bed, ofACleanSession).until()).isEqualTo(in(3600));
    pass(BEYOND_THE_GRANT);

    assertRefused(ofACleanSession);
    assertRefused(underAnotherIdentifier);
  }

  @Test
  void laterOfferEndsTheEarlierButALaterTokenAloneDoesNot() throws Exception {
    Offer earlier = lasting().offer();
    renew(desk, earlier);
    pass(BEYOND_THE_GRANT);
    for (int i = 0; i < 10; i++) {
      lasting();
    }
    Offer later = lasting().offer();
    assertThat(renew(bed, earlier).allowed()).isNotEmpty();

    renew(desk, later);
    pass(BEYOND_THE_GRANT);
    assertFollowed(earlier, later);
  }

  private void assertFollowed(Offer earlier, Offer later) throws FormatException {
    OfferRenewal renewal = renew(bed, earlier);
    assertThat(renewal.allowed()).isEmpty();
    assertThat(renewal.successor().map(Offer::hash)).contains(later.hash());
    assertThat(renew(bed, later).allowed()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void laterOfferEndsTheEarlierUnderOneIdentityKey(boolean underANewGrant) throws Exception {
    Issued issued = lasting();
    Offer earlier = issued.offer();
    renew(desk, earlier);
    pass(5);
    Offer later =
        (underANewGrant ? new Issued(Map.of("propolis_session", session()), issued.key) : issued)
            .offer();
    renew(desk, later);
    // Whoever has stolen the identity key cannot date its way back to an earlier grant.
    pass(5);
    Offer stolen = underANewGrant ? issued.offer() : earlier;
    pass(BEYOND_THE_GRANT);
    assertThat(renew(bed, stolen).allowed()).isEmpty();
    assertFollowed(earlier, later);
  }

  @Test
  void successorIsShownOnlyToAPublisherOnItsTopics() throws Exception {
    Issued issued = lasting();
    Offer earlier = issued.offer();
    pass(1);
    renew(desk, issued.offer("", DAY, "ward/other/#"));
    pass(BEYOND_THE_GRANT);
    assertRefused(earlier);
  }

  @Test
  void offerOfASuspendedClientIsRefusedEvenWithinItsGrant() throws Exception {
    Offer offer = lasting().offer();

    api.admin("POST", "/clients/" + desk.name() + "/suspend").expect(200);

    assertThat(renew(bed, offer).allowed()).isEmpty();
  }

  @Test
  void revokingAnOpaqueTokenThatHasExpiredEndsItsOffer() throws Exception {
    Map<String, ?> opaque =
        Map.of("propolis_session", session(), "propolis_token_format", "opaque");
    Issued issued = new Issued(opaque);
    Offer offer = issued.offer();
    pass(BEYOND_THE_GRANT);
    api.token(desk, opaque).expect(200);
    assertThat(renew(bed, offer).allowed()).isNotEmpty();
    api.revokeToken(desk, issued.answer.text("access_token")).expect(200);
    assertRefused(offer);
  }

  @ParameterizedTest
  @ValueSource(strings = {"revoke", "retire", "secret", "token", "suspend", "replace"})
  void nothingIsRenewedOnceItsClientOrTokenIsCutOff(String act) throws Exception {
    Issued issued = lasting();
    Offer offer = issued.offer();
    renew(desk, offer);
    Answer done =
        act.equals("token")
            ? api.revokeToken(desk, issued.answer.text("access_token"))
            : api.admin("POST", "/clients/" + desk.name() + "/" + act);
    done.expect(200);
    pass(BEYOND_THE_GRANT);
    // Issuing a token clears expired records away.
    api.token(bed).expect(200);

    assertRefused(offer);
  }

  @Test
  void renewalOfAGrantThatARestoreHasLostPutsItsOwnerInTheFeed() throws Exception {
    Offer offer = lasting().offer();
    server.database().sql("DELETE FROM broker_client").update();

    renew(bed, offer);

    assertThat(new Follower(api, broker).catchUp().clients).containsOnlyKeys(desk.name());
  }

  @Test
  void revocationSaysWhenTheLastRenewalEnds() throws Exception {
    Offer offer = lasting().offer();
    pass(BEYOND_THE_GRANT);
    Instant until = renew(bed, offer).until();

    assertThat(api.revoke(desk).instant("credentials_expire_at")).isEqualTo(until);
  }

  @Test
  void renewalFollowsThePresentRulesButNeverWidensAScope() throws Exception {
    Offer beyondItsScope =
        new Issued(Map.of("propolis_session", session(), "scope", "subscribe_ward/bed/pulse"))
            .offer();
    assertRefused(beyondItsScope);
    String lifted = policy.rule(PolicyApi.at(desk), "deny sub ward/bed/notes");
    pass(1);
    Offer ofACleanSession = new Issued(Map.of()).offer(":clean", 3600, "ward/#");
    Offer offer = lasting().offer();
    policy.remove(lifted);
    policy.rule(PolicyApi.at(desk), "deny sub ward/bed/bills");

    List<String> topics = List.of("ward/bed/pulse", "ward/bed/notes", "ward/bed/bills");
    assertThat(topics.stream().map(renew(bed, offer)::allows)).containsExactly(true, true, false);
    assertThat(topics.stream().map(renew(bed, ofACleanSession)::allows))
        .containsExactly(true, false, false);
  }

  @Test
  void ownerThatHasLostItsRightGetsNoRenewal() throws Exception {
    String rule = policy.rule(PolicyApi.at(desk), "allow sub lab/#");
    policy.rule(PolicyApi.at(bed), "allow pub lab/a");
    Offer offer = lasting().offer("", DAY, "lab/#");
    assertThat(renew(bed, offer).allows("lab/a")).isTrue();
    policy.remove(rule);

    assertRefused(offer);
  }

  @Test
  void onlyAPublisherOnItsTopicsIsAnsweredAndOnlyForAnAuthenticOffer() throws Exception {
    Issued issued = lasting();
    Api.Login reader =
        api.addClient("reader-" + UUID.randomUUID(), List.of("lab/#"), List.of("ward/#"));

    assertThat(renew(reader, issued.offer())).isEqualTo(OfferRenewal.REFUSED);
    assertRefused(issued.offer(SigningKey.generate(), "", DAY, "ward/#"));
    ask(broker.login(), List.of()).expectError(401, "invalid_client");
    ask(bed, List.of("AAAA")).expectError(400, "invalid_request");
    assertThat(ask(bed, Collections.nCopies(101, "")).expectError(400, "invalid_request"))
        .contains("100 offers");
  }

  @Test
  void sessionMustBeTheClientsOwnAndWithinTheLimit() {
    for (Map<String, ?> session :
        List.of(
            Map.of("client_id", bed.name(), "expiry", 1),
            Map.of("client_id", desk.name(), "expiry", 32 * DAY),
            Map.of("client_id", desk.name()))) {
      api.token(desk, Map.of("propolis_session", session)).expectError(400, "invalid_request");
    }
  }
}
