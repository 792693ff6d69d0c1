package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Arrays;
import java.util.List;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExporterTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "client finished",
        "server finished",
        "master secret",
        "extended master secret",
        "key expansion",
        "key expansion 2",
        "master",
        "",
        "caf\u00e9",
        "a\nb"
      })
  void refusesReservedAndMalformedLabels(String label) {
    assertThatIllegalArgumentException().isThrownBy(() -> Exporter.withoutContext(label, 32));
  }

  @Test
  void refusesSizesPastTheLimits() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Exporter.withoutContext("x".repeat(250), 1));
    assertThatIllegalArgumentException().isThrownBy(() -> Exporter.withoutContext("x", 0));
    assertThatIllegalArgumentException().isThrownBy(() -> Exporter.withoutContext("x", 8161));
    assertThatIllegalArgumentException().isThrownBy(() -> Exporter.of("x", new byte[65_536], 1));
  }

  @ParameterizedTest
  @BothProtocols
  void exportsAtTheLimits(String protocol) throws Exception {
    Exporter largest = Exporter.of("x".repeat(249), new byte[65_535], 8160);
    SSLContext context =
        ExportingTls.builder()
            .keyManagers(Identity.keyManagers(Identity.SERVER))
            .trustManagers(Identity.trustManager())
            .export(largest)
            .build();
    SSLEngine client = Stack.clientOf(context, "localhost");
    client.setEnabledProtocols(new String[] {protocol});
    SSLEngine server = Stack.serverOf(context);
    Link.connect(client, server);

    assertThat(Stack.export(client, largest))
        .hasSize(8160)
        .isEqualTo(Stack.export(server, largest));
  }

  @Test
  void isAValue() {
    byte[] context = {1};
    Exporter exporter = Exporter.of("x", context, 8);
    context[0] = 2;

    assertThat(exporter)
        .isEqualTo(Exporter.of("x", new byte[] {1}, 8))
        .hasSameHashCodeAs(Exporter.of("x", new byte[] {1}, 8))
        .isNotIn(
            Exporter.of("x", context, 8),
            Exporter.of("y", new byte[] {1}, 8),
            Exporter.of("x", new byte[] {1}, 9));
    assertThat(Stack.NO_CONTEXT).isNotEqualTo(Stack.EMPTY_CONTEXT);
  }

  @ParameterizedTest
  @BothProtocols
  void bothEndsAgreeAndConnectionsDiffer(String protocol) throws Exception {
    Link link = Link.ours(protocol);
    Link other = Link.ours(protocol);

    for (Exporter exporter : List.of(Stack.NO_CONTEXT, Stack.EMPTY_CONTEXT, Stack.WITH_CONTEXT)) {
      assertThat(Stack.export(link.client().engine, exporter))
          .hasSize(exporter.length())
          .isEqualTo(Stack.export(link.server().engine, exporter))
          .isNotEqualTo(Stack.export(other.client().engine, exporter));
    }
  }

  @ParameterizedTest
  @CsvSource({"TLSv1.3, true", "TLSv1.2, false"})
  void emptyContextEqualsNoContextOnlyOnTls13(String protocol, boolean same) throws Exception {
    SSLEngine engine = Link.ours(protocol).client().engine;

    assertThat(
            Arrays.equals(
                Stack.export(engine, Stack.NO_CONTEXT), Stack.export(engine, Stack.EMPTY_CONTEXT)))
        .isEqualTo(same);
  }

  @Test
  void givesCopiesOfDeclaredExportersOnly() throws Exception {
    Link link = Link.ours("TLSv1.3");
    SSLEngine client = link.client().engine;
    Arrays.fill(Stack.export(client, Stack.NO_CONTEXT), (byte) 0);

    assertThat(Stack.export(client, Stack.NO_CONTEXT))
        .isEqualTo(Stack.export(link.server().engine, Stack.NO_CONTEXT));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Stack.export(client, Exporter.withoutContext(Stack.LABEL, 16)))
        .withMessageContaining("not declared");
  }

  @ParameterizedTest
  @BothProtocols
  @EnabledForJreRange(minVersion = 25)
  void agreesWithTheJdkOnContexts(String protocol) throws Exception {
    SSLEngine jdk = Stack.JDK.client(protocol);
    SSLEngine ours = Stack.OURS.server(Identity.SERVER);
    Link.connect(jdk, ours);
    var export =
        ExtendedSSLSession.class.getMethod(
            "exportKeyingMaterialData", String.class, byte[].class, int.class);

    assertThat(export.invoke(jdk.getSession(), Stack.LABEL, new byte[0], 32))
        .isEqualTo(Stack.export(ours, Stack.EMPTY_CONTEXT));
    assertThat(export.invoke(jdk.getSession(), Stack.LABEL, new byte[] {1, 2, 3}, 48))
        .isEqualTo(Stack.export(ours, Stack.WITH_CONTEXT));
  }
}
