package dev.propolis.it.ace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.extension.sdk.api.ExtensionMain;
import com.hivemq.extension.sdk.api.auth.SimpleAuthenticator;
import com.hivemq.extension.sdk.api.auth.parameter.TopicPermission;
import com.hivemq.extension.sdk.api.packets.auth.DefaultAuthorizationBehaviour;
import com.hivemq.extension.sdk.api.parameter.ExtensionStartInput;
import com.hivemq.extension.sdk.api.parameter.ExtensionStartOutput;
import com.hivemq.extension.sdk.api.parameter.ExtensionStopInput;
import com.hivemq.extension.sdk.api.parameter.ExtensionStopOutput;
import com.hivemq.extension.sdk.api.services.Services;
import com.hivemq.extension.sdk.api.services.builder.Builders;
import java.util.Optional;

/**
 * Stands for an extension such as File RBAC: one password, and every topic but {@code
 * legacy/closed}.
 */
public final class PasswordExtension implements ExtensionMain {
  @Override
  public void extensionStart(ExtensionStartInput input, ExtensionStartOutput output) {
    SimpleAuthenticator authenticator =
        (in, out) -> {
          if (!in.getConnectPacket().getPassword().equals(Optional.of(UTF_8.encode("sesame")))) {
            out.failAuthentication("wrong password");
            return;
          }
          out.getDefaultPermissions()
              .add(
                  Builders.topicPermission()
                      .topicFilter("legacy/closed")
                      .type(TopicPermission.PermissionType.DENY)
                      .build());
          out.getDefaultPermissions().setDefaultBehaviour(DefaultAuthorizationBehaviour.ALLOW);
          out.authenticateSuccessfully();
        };
    Services.securityRegistry().setAuthenticatorProvider(client -> authenticator);
  }

  @Override
  public void extensionStop(ExtensionStopInput input, ExtensionStopOutput output) {}
}
