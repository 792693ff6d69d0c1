package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.propolis.tls.internal.ExtensionData;
import java.lang.reflect.Field;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;

class HelloExtensionTest {
  private static final int TYPE = 0xFF4D;
  private static final byte[] LARGEST = Link.randomBytes(1, 16 * 1024);

  private static SSLEngine client(String protocol, ExportingTls.Builder builder) throws Exception {
    SSLEngine client =
        Stack.clientOf(builder.trustManagers(Identity.trustManager()).build(), "localhost");
    client.setEnabledProtocols(new String[] {protocol});
    return client;
  }

  private static ExportingTls.Builder sending() {
    return ExportingTls.builder().helloExtension(TYPE, LARGEST);
  }

  private static SSLEngine server() throws Exception {
    return Stack.serverOf(
        ExportingTls.builder()
            .keyManagers(Identity.keyManagers(Identity.SERVER))
            .serverOptions(ServerOptions.NONE.withHelloExtension(TYPE))
            .build());
  }

  private static Optional<byte[]> heardBy(End end) {
    return ((ExportingSession) end.engine.getSession()).helloExtension();
  }

  @ParameterizedTest
  @BothProtocols
  void serverKeepsTheDataAndSaysSo(String protocol) throws Exception {
    Link link = Link.connect(client(protocol, sending()), server());
    assertThat(heardBy(link.server())).contains(LARGEST);
    assertThat(heardBy(link.client())).contains(new byte[0]);
  }

  @ParameterizedTest
  @BothProtocols
  void eitherEndWorksWithAPeerThatDoesNotKnowIt(String protocol) throws Exception {
    assertThat(
            heardBy(
                Link.connect(client(protocol, sending()), Stack.JDK.server(Identity.SERVER))
                    .client()))
        .isEmpty();
    assertThat(heardBy(Link.connect(Stack.JDK.client(protocol), server()).server())).isEmpty();
  }

  @ParameterizedTest
  @BothProtocols
  void serverRefusesMoreThanTheLimit(String protocol) throws Exception {
    ExportingTls.Builder builder = sending();
    Field extension = ExportingTls.Builder.class.getDeclaredField("extension");
    Field data = ExtensionData.class.getDeclaredField("data");
    Field.setAccessible(new Field[] {extension, data}, true);
    data.set(extension.get(builder), new byte[LARGEST.length + 1]);
    Link link = Link.attempt(client(protocol, builder), server());
    link.assertRefusedBy(link.server(), "illegal_parameter");
  }

  @Test
  void refusesTypesThatTlsUsesAndTooMuchData() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ExportingTls.builder().helloExtension(0xFF01, LARGEST));
    assertThatIllegalArgumentException().isThrownBy(() -> ServerOptions.NONE.withHelloExtension(0));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> ExportingTls.builder().helloExtension(TYPE, new byte[LARGEST.length + 1]));
  }
}
