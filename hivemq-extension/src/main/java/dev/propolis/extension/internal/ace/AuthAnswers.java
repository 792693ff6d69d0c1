package dev.propolis.extension.internal.ace;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.hivemq.extension.sdk.api.async.Async;
import com.hivemq.extension.sdk.api.async.TimeoutFallback;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthOutput;
import com.hivemq.extension.sdk.api.packets.auth.DefaultAuthorizationBehaviour;
import com.hivemq.extension.sdk.api.packets.general.DisconnectedReasonCode;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.Check;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.ServerHint;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the broker the outcome of one authentication step, at once or when it is known. */
final class AuthAnswers {
  private static final Logger LOG = LoggerFactory.getLogger(AuthAnswers.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  /** A step that has passed. */
  interface Answer {
    void giveTo(EnhancedAuthOutput output);
  }

  interface Step {
    CompletableFuture<Answer> run() throws RefusedException;
  }

  private final ResourceServer resourceServer;

  AuthAnswers(ResourceServer resourceServer) {
    this.resourceServer = resourceServer;
  }

  void decide(String clientId, EnhancedAuthOutput output, Step step) {
    // Whatever the step throws, an Error too, fails the future. One that reached the broker would
    // stall other clients' authentication.
    CompletableFuture<Answer> answer =
        Check.after(completedFuture(step), Step::run)
            .exceptionally(failure -> refusing(clientId, failure));
    if (answer.isDone()) {
      answer.join().giveTo(output);
      return;
    }
    Async<EnhancedAuthOutput> async =
        output.async(
            TIMEOUT,
            TimeoutFallback.FAILURE,
            DisconnectedReasonCode.SERVER_BUSY,
            "the TEE or the AS is not ready");
    var unused =
        answer.thenAccept(
            ready -> {
              ready.giveTo(output);
              async.resume();
            });
  }

  /** Returns the answer for a client that a guard now watches. */
  Answer admitting() {
    return output -> {
      if (resourceServer.tokens().issuesCnonces()) {
        // The client's next token needs a fresh nonce, which otherwise only a refusal would bring.
        addHint(output);
      }
      output.getDefaultPermissions().setDefaultBehaviour(DefaultAuthorizationBehaviour.ALLOW);
      output.authenticateSuccessfully();
    };
  }

  private Answer refusing(String clientId, Throwable failure) {
    Refusal refusal =
        RefusedException.within(failure)
            .orElseGet(
                () -> {
                  LOG.error(
                      "Propolis failed while authenticating '{}'", Printable.of(clientId), failure);
                  return Refusal.busy("internal error");
                });
    resourceServer.decisions().record(Decisions.Kind.CONNECT_REFUSED, clientId, null, refusal);
    return output -> {
      if (refusal.code() == Refusal.Code.NOT_AUTHORIZED) {
        addHint(output);
      }
      output
          .getOutboundUserProperties()
          .addUserProperty(RefusalReason.PROPERTY, refusal.reason().label());
      output.failAuthentication(
          DisconnectedReasonCode.valueOf(refusal.code().name()), refusal.cause());
    };
  }

  private void addHint(EnhancedAuthOutput output) {
    output
        .getOutboundUserProperties()
        .addUserProperty(ServerHint.PROPERTY, resourceServer.tokens().hint().toJson());
  }
}
