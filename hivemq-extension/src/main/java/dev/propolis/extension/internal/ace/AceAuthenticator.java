package dev.propolis.extension.internal.ace;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.hivemq.extension.sdk.api.auth.EnhancedAuthenticator;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthConnectInput;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthInput;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthOutput;
import com.hivemq.extension.sdk.api.client.parameter.ConnectionInformation;
import com.hivemq.extension.sdk.api.packets.connect.ConnectPacket;
import dev.propolis.extension.internal.activity.Roster;
import dev.propolis.extension.internal.broker.Check;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.e2e.ClientHelloExtension;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.stream.QueryNotice;
import dev.propolis.protocol.internal.wire.Bytes;
import java.net.InetAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One connection's CONNECT and AUTH exchange (RFC 9431 sections 2.2 and 4). The broker calls it for
 * one packet at a time.
 */
public final class AceAuthenticator implements EnhancedAuthenticator {
  private static final Refusal NO_TOKEN =
      Refusal.notAuthorized(RefusalReason.NO_TOKEN, "CONNECT has no token");

  private final ResourceServer resourceServer;
  private final TlsKeys tlsKeys;
  private final BiFunction<ConnectionInformation, String, Connection> connections;
  private final AuthAnswers answers;
  private volatile @Nullable String hello;
  private volatile @Nullable String offerProof;
  private volatile boolean namesEnvelopes;
  private volatile boolean wantsNotices;
  private volatile boolean resumesSession;
  private volatile boolean sessionLasts;
  private volatile @Nullable Challenge challenge;
  private volatile @Nullable ClientGuard guard;

  private record Challenge(VerifiedToken token, Bytes nonce) {}

  /**
   * {@code connections} finds the connection that the broker speaks of, given its Client
   * Identifier.
   */
  public AceAuthenticator(
      ResourceServer resourceServer,
      TlsKeys tlsKeys,
      BiFunction<ConnectionInformation, String, Connection> connections) {
    this.connections = connections;
    this.resourceServer = resourceServer;
    this.tlsKeys = tlsKeys;
    answers = new AuthAnswers(resourceServer);
  }

  @Override
  public void onConnect(EnhancedAuthConnectInput input, EnhancedAuthOutput output) {
    String clientId = input.getClientInformation().getClientId();
    answers.decide(
        clientId,
        output,
        () -> connect(input.getConnectPacket(), input.getConnectionInformation(), clientId));
  }

  @Override
  public void onReAuth(EnhancedAuthInput input, EnhancedAuthOutput output) {
    String clientId = input.getClientInformation().getClientId();
    answers.decide(
        clientId,
        output,
        () -> {
          AuthenticationData data =
              PacketCredentials.of(input.getAuthPacket().getAuthenticationData());
          if (data.exporterProof().isPresent()) {
            throw RefusedException.notAuthorized(
                RefusalReason.WRONG_PROOF_METHOD, "re-authentication must use the challenge");
          }
          return Check.after(
              resourceServer.tokens().verify(data.token()),
              token -> {
                ClientGuard current = guard;
                if (current == null || !current.principal().equals(token.claims().subject())) {
                  throw RefusedException.notAuthorized(
                      RefusalReason.OTHER_PRINCIPAL, "the new token is for another principal");
                }
                return challenge(token);
              });
        });
  }

  @Override
  public void onAuth(EnhancedAuthInput input, EnhancedAuthOutput output) {
    String clientId = input.getClientInformation().getClientId();
    answers.decide(
        clientId,
        output,
        () -> {
          Challenge pending = challenge;
          challenge = null;
          if (pending == null) {
            throw RefusedException.notAuthorized(
                RefusalReason.BAD_PROOF, "no challenge is pending");
          }
          VerifiedToken token = pending.token();
          requireProof(
              AuthenticationData.answersChallenge(
                  PacketCredentials.bytesOf(input.getAuthPacket().getAuthenticationData()),
                  pending.nonce().toByteArray(),
                  token.claims().confirmation()));
          ClientGuard current = guard;
          if (current == null) {
            return admit(input.getConnectionInformation(), clientId, token, "challenge");
          }
          resourceServer.tokens().requireLive(token);
          return Check.after(current.adopt(token), adopted -> accept(clientId, token, "challenge"));
        });
  }

  private CompletableFuture<AuthAnswers.Answer> connect(
      ConnectPacket connect, ConnectionInformation information, String clientId)
      throws RefusedException {
    Connection connection = connections.apply(information, clientId);
    TlsEvidence tls = TlsEvidence.of(connection);
    offerProof =
        connect.getUserProperties().getFirst(ClientHelloExtension.PROOF_PROPERTY).orElse(null);
    namesEnvelopes =
        connect.getUserProperties().getFirst(SealedMqtt.ENVELOPES_PROPERTY).isPresent();
    wantsNotices = connect.getUserProperties().getFirst(QueryNotice.PROPERTY).isPresent();
    if (resourceServer.tokenless(information) == ExtensionConfig.Tokenless.NEXT_EXTENSION
        && !PacketCredentials.speaksAce(connect)
        && !tls.namesToken()) {
      return passOn(information, connection);
    }
    Optional<AuthenticationData> data = PacketCredentials.of(connect);
    if (!tls.isPresent()) {
      throw RefusedException.notAuthorized(RefusalReason.NO_TLS, "ACE needs a TLS listener");
    }
    hello = connect.getUserProperties().getFirst(SealedMqtt.HELLO_PROPERTY).orElse(null);
    resumesSession = !connect.getCleanStart();
    sessionLasts = connect.getSessionExpiryInterval() > 0;
    boolean canAnswer = connect.getAuthenticationMethod().isPresent();

    // Section 2.2.1: a token in CONNECT wins over one that TLS names.
    if (data.isPresent()) {
      return Check.after(
          resourceServer.tokens().verify(data.get().token()),
          token -> {
            if (!connection.hasAssignedId()) {
              resourceServer.clientIds().requireOwner(token.claims(), clientId);
            }
            Optional<byte[]> proof = data.get().exporterProof();
            if (token.claims().confirmation() instanceof ConfirmationKey.Certificate bound) {
              requireProof(tls.certificate().equals(Optional.of(bound)));
              return admit(information, clientId, token, "certificate");
            }
            if (proof.isPresent()) {
              requireProof(
                  token.claims().confirmation().verifies(tls.exporterValue(), proof.get()));
              return admit(information, clientId, token, "exporter");
            }
            if (!canAnswer) {
              throw RefusedException.notAuthorized(
                  RefusalReason.WRONG_PROOF_METHOD,
                  "a token in the Password must be bound to a client certificate");
            }
            return challenge(token);
          });
    }
    if (tls.namesToken()) {
      return admit(
          information,
          clientId,
          tlsKeys.tokenOf(tls),
          tls.pskIdentity().isPresent() ? "psk" : "rpk");
    }
    if (canAnswer) {
      // Whoever asks has proved nothing, and is told nothing of a held token's fate.
      return challenge(
          resourceServer
              .heldTokens()
              .byClientId(clientId)
              .filter(this::canBeProved)
              .orElseThrow(() -> new RefusedException(NO_TOKEN)));
    }
    if (UploaderIds.wasIssued(information, clientId) && connect.getWillPublish().isEmpty()) {
      resourceServer.connections().add(new UploaderGuard(connection, resourceServer));
      requireStill(ExtensionConfig.Tokenless.AUTHZ_INFO, information);
      StrangerCheck.setAdmitted(information);
      return completedFuture(answers.admitting());
    }
    throw new RefusedException(NO_TOKEN);
  }

  private boolean canBeProved(VerifiedToken held) {
    return resourceServer.feed().state().refuse(held.claims()) == null
        && !(held.claims().confirmation() instanceof ConfirmationKey.Certificate);
  }

  private CompletableFuture<AuthAnswers.Answer> passOn(
      ConnectionInformation information, Connection connection) throws RefusedException {
    resourceServer.tokens().requireReady();
    TokenlessGuard tokenless = new TokenlessGuard(connection, resourceServer);
    add(tokenless, information, Roster.Arrival.NO_PROOF);
    requireStill(ExtensionConfig.Tokenless.NEXT_EXTENSION, information);
    tokenless.checkClientHello(offerProof);
    StrangerCheck.setAdmitted(information);
    return tokenless.onConnect().thenApply(done -> EnhancedAuthOutput::nextExtensionOrDefault);
  }

  private void add(MessagingGuard added, ConnectionInformation information, String proof)
      throws RefusedException {
    added.setArrival(
        new Roster.Arrival(
            information.getInetAddress().map(InetAddress::getHostAddress).orElse(""), proof));
    if (namesEnvelopes) {
      added.setReadsEnvelopes();
    } else {
      added.setOutdated();
    }
    if (wantsNotices && added instanceof ClientGuard client) {
      client.setWantsNotices();
    }
    resourceServer.connections().add(added);
  }

  /** A reload that came before the connection was added has not seen it. */
  private void requireStill(ExtensionConfig.Tokenless setting, ConnectionInformation information)
      throws RefusedException {
    if (resourceServer.tokenless(information) != setting) {
      throw new RefusedException(NO_TOKEN);
    }
  }

  private CompletableFuture<AuthAnswers.Answer> challenge(VerifiedToken token) {
    byte[] nonce = Entropy.bytes(AuthenticationData.NONCE_SIZE);
    challenge = new Challenge(token, Bytes.copyOf(nonce));
    return completedFuture(output -> output.continueAuthentication(nonce));
  }

  /** Admits a client that has proved possession of the token's key. */
  private CompletableFuture<AuthAnswers.Answer> admit(
      ConnectionInformation information, String givenId, VerifiedToken token, String proof)
      throws RefusedException {
    return Check.after(
        resourceServer.predecessors().removeBefore(token.claims()),
        removed -> admitToOwnSession(information, givenId, token, proof));
  }

  private CompletableFuture<AuthAnswers.Answer> admitToOwnSession(
      ConnectionInformation information, String givenId, VerifiedToken token, String proof)
      throws RefusedException {
    Connection given = connections.apply(information, givenId);
    Connection connection =
        given.hasAssignedId() ? given.reassign(ClientIds.assign(token.claims())) : given;
    String clientId = connection.clientId();
    resourceServer.clientIds().requireOwner(token.claims(), clientId);
    ClientGuard newGuard = new ClientGuard(connection, token, resourceServer);
    add(newGuard, information, proof);
    resourceServer.tokens().requireLive(token);
    newGuard.checkClientHello(offerProof);
    guard = newGuard;
    CompletableFuture<Optional<Refusal>> decision = newGuard.onConnect(hello);
    hello = null;
    StrangerCheck.setAdmitted(information);
    return Check.after(
        decision,
        refusal -> {
          RefusedException.raise(refusal.orElse(null));
          CompletableFuture<Void> resumed =
              resumesSession ? newGuard.adopt(token) : completedFuture(null);
          return Check.after(resumed, adopted -> accept(clientId, token, proof));
        });
  }

  private CompletableFuture<AuthAnswers.Answer> accept(
      String clientId, VerifiedToken token, String proof) throws RefusedException {
    // A successor can have come while this waited for the relay, and has then found no session to
    // remove.
    resourceServer.predecessors().requireLatest(token.claims());
    if (sessionLasts) {
      resourceServer.heldTokens().keepFor(clientId, token);
    }
    resourceServer.decisions().authenticated(clientId, token.claims(), proof);
    return completedFuture(answers.admitting());
  }

  private static void requireProof(boolean verified) throws RefusedException {
    if (!verified) {
      throw RefusedException.notAuthorized(
          RefusalReason.BAD_PROOF, "the proof of possession does not match the token's key");
    }
  }
}
