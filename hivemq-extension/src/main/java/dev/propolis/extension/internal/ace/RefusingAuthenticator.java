package dev.propolis.extension.internal.ace;

import com.hivemq.extension.sdk.api.auth.EnhancedAuthenticator;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthConnectInput;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthInput;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthOutput;
import com.hivemq.extension.sdk.api.packets.general.DisconnectedReasonCode;

/** Stands in while the extension is not running. */
public final class RefusingAuthenticator implements EnhancedAuthenticator {
  @Override
  public void onConnect(EnhancedAuthConnectInput input, EnhancedAuthOutput output) {
    refuse(output);
  }

  @Override
  public void onAuth(EnhancedAuthInput input, EnhancedAuthOutput output) {
    refuse(output);
  }

  private static void refuse(EnhancedAuthOutput output) {
    output.failAuthentication(
        DisconnectedReasonCode.SERVER_UNAVAILABLE,
        "Propolis is not running; the broker's log says why");
  }
}
