package dev.propolis.tools.internal.install;

import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tools.internal.common.CommandException;

/**
 * Whether a broker stands apart from the server, as seen from the machine that has the folder of
 * {@code init}, and with it the server's keys.
 */
record Placement(Verdict verdict, String evidence) {
  enum Verdict {
    APART,
    TOGETHER,
    /** One machine, or a router or load balancer in front of two. */
    ONE_ADDRESS,
    UNKNOWN
  }

  static Placement of(Machine machine, String serverUrl, String brokerHost)
      throws CommandException {
    String serverHost = hostOf(serverUrl);
    if (machine.isAt(brokerHost)) {
      return new Placement(
          Verdict.TOGETHER,
          brokerHost + " is this machine, which has the authorization server's keys");
    } else if (Inputs.isLoopback(serverHost)) {
      return new Placement(
          Verdict.TOGETHER,
          "only a broker on the authorization server's own machine can reach " + serverUrl);
    } else if (machine.leadToOneAddress(serverHost, brokerHost)) {
      return new Placement(
          Verdict.ONE_ADDRESS, brokerHost + " has the authorization server's address");
    }
    return machine.resolves(brokerHost)
        ? new Placement(Verdict.APART, brokerHost + " is neither this machine nor the server's")
        : new Placement(Verdict.UNKNOWN, brokerHost + " has no address here");
  }

  private static String hostOf(String url) throws CommandException {
    HttpsUrl server =
        CommandException.checked("the server's URL is not valid: ", () -> HttpsUrl.parse(url));
    return Inputs.host("the server's URL", server.endpoint("").getHost());
  }
}
