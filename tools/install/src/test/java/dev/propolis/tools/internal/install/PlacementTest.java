package dev.propolis.tools.internal.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No name is looked up and no server is called: the site has no admin token. */
class PlacementTest {
  private static final Map<String, Integer> ADDRESSES =
      Map.of("here", 1, "alias-of-here", 1, "server", 2, "alias-of-server", 2, "board", 3);
  private static final Machine MACHINE =
      new Machine(
          host -> ADDRESSES.containsKey(host) ? List.of(address(ADDRESSES.get(host))) : List.of(),
          address(1)::equals);

  @TempDir Path temp;

  @ParameterizedTest
  @CsvSource({
    "here, alias-of-here, is this machine",
    "server, here, is this machine",
    "127.0.0.1, board, only a broker on",
    "[::1], board, only a broker on",
    "server, alias-of-server, has the authorization server's address",
    "unlisted, UNLISTED, has the authorization server's address"
  })
  void initTakesOneMachineOnlyWhenAsked(String server, String broker, String evidence)
      throws Exception {
    endpoints(server);

    assertThatThrownBy(() -> init(broker, false))
        .hasMessageContainingAll(evidence, "read every topic", "--same-machine");
    assertThat(temp.resolve("brokers")).doesNotExist();
    assertGetsAsFarAsTheToken(() -> init(broker, true));
  }

  @ParameterizedTest
  @ValueSource(strings = {"board", "unlisted"})
  void initTakesAnotherMachine(String broker) throws Exception {
    endpoints("here");
    assertGetsAsFarAsTheToken(() -> init(broker, false));
  }

  @ParameterizedTest
  @CsvSource({"here, FAULT", "alias-of-server, skip", "unlisted, skip", "board, ok"})
  void doctorJudgesEachBroker(String broker, String verdict) throws Exception {
    endpoints("server").addBroker("edge", broker, 8883, "", false);
    Findings findings = new Findings();

    assertGetsAsFarAsTheToken(() -> new AdminChecks(new StackFolder(temp), MACHINE).run(findings));

    assertThat(findings.lines())
        .filteredOn(line -> line.contains("machine of edge"))
        .singleElement()
        .asString()
        .startsWith(verdict);
  }

  @Test
  void everyAddressOfThisMachineIsItsOwn() throws Exception {
    assertThat(NetworkInterface.networkInterfaces().flatMap(NetworkInterface::inetAddresses))
        .allMatch(Machine.THIS.owns());
    assertThat(List.of("127.0.1.1", "[::1]", "0.0.0.0")).allMatch(Machine.THIS::isAt);
    assertThat(Machine.THIS.isAt("203.0.113.77")).isFalse();
  }

  private static void assertGetsAsFarAsTheToken(ThrowingCallable command) {
    assertThatThrownBy(command).hasMessageContaining("admin-token");
  }

  private InstalledEndpoints endpoints(String server) throws Exception {
    StackFolder folder = new StackFolder(temp);
    Files.writeString(folder.caFile(), PrivateCa.pem(new PrivateCa("test").certificate()));
    InstalledEndpoints.create(folder, HttpsUrl.parse("https://" + server));
    return InstalledEndpoints.open(folder);
  }

  private void init(String host, boolean sameMachine) throws Exception {
    new BrokerSetup(new StackFolder(temp), "edge", host, 8883, Optional.empty(), null, sameMachine)
        .write(MACHINE);
  }

  private static InetAddress address(int last) {
    try {
      return InetAddress.getByAddress(new byte[] {(byte) 203, 0, 113, (byte) last});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
