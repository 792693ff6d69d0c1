package dev.propolis.tools.internal.install;

import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Where host names lead, as seen from this machine. */
public record Machine(
    Function<String, List<InetAddress>> addressesOf, Predicate<InetAddress> owns) {
  public static final Machine THIS = new Machine(Machine::resolve, Machine::isOwn);

  /** What follows when the server and a broker share a machine. */
  public static final String NO_PROTECTION =
      "whoever controls the broker's host can take the server's keys and read every topic, sealed and e2e too";

  boolean resolves(String host) {
    return !addressesOf.apply(host).isEmpty();
  }

  boolean isAt(String host) {
    return addressesOf.apply(host).stream().anyMatch(owns);
  }

  boolean leadToOneAddress(String host, String other) {
    return host.equalsIgnoreCase(other)
        || !Collections.disjoint(addressesOf.apply(host), addressesOf.apply(other));
  }

  private static List<InetAddress> resolve(String host) {
    try {
      return List.of(InetAddress.getAllByName(host));
    } catch (UnknownHostException e) {
      return List.of();
    }
  }

  private static boolean isOwn(InetAddress address) {
    try {
      return address.isLoopbackAddress()
          || address.isAnyLocalAddress()
          || NetworkInterface.getByInetAddress(address) != null;
    } catch (SocketException e) {
      // An address that cannot be ruled out counts.
      return true;
    }
  }
}
