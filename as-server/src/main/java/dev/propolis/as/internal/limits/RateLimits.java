package dev.propolis.as.internal.limits;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.settings.RateSettings;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Printable;
import jakarta.servlet.http.HttpServletRequest;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import org.bouncycastle.util.IPAddress;
import org.springframework.stereotype.Component;

/**
 * The server's limits, each of which throws a {@link Refusal} with the status 429.
 *
 * <p>An allowance is charged only to whoever has proved to be its holder, or to an address. An
 * address's failures never count against a good secret, key or code: a whole fleet may share the
 * address with a stranger.
 */
@Component
public final class RateLimits {
  /** Of any account. What a stranger types beyond it must not fill the memory. */
  private static final int LONGEST_NAME = 64;

  private static final int IPV6_NETWORK_BYTES = 8;

  /** A broker makes two such requests at each start. */
  private static final int BROKER_REQUESTS_PER_MINUTE = 60;

  /** A broker sends up to four a second while it catches up. */
  private static final int BROKER_REPORTS_PER_MINUTE = 300;

  /** A connection sends up to six, and a client can have several. */
  private static final int CLIENT_REPORTS_PER_MINUTE = 30;

  private final RateLimiter brokerReports = new RateLimiter(BROKER_REPORTS_PER_MINUTE);
  private final RateLimiter clientReports = new RateLimiter(CLIENT_REPORTS_PER_MINUTE);
  private final RateLimiter brokers = new RateLimiter(BROKER_REQUESTS_PER_MINUTE);
  private final RateLimiter clients;
  private final RateLimiter failures;
  private final RateLimiter openRegistrations;
  private final RateLimiter logins;
  private final RateLimiter loginsPerAddress;

  RateLimits(Settings settings) {
    RateSettings rates = settings.rates();
    clients = new RateLimiter(rates.client());
    failures = new RateLimiter(rates.failures());
    openRegistrations = new RateLimiter(rates.openRegistrations());
    logins = new RateLimiter(rates.logins());
    loginsPerAddress = new RateLimiter(rates.loginsPerAddress());
  }

  /** Counts a request whose sender has proved to be this client. */
  public void chargeClient(String name) {
    charge(clients, name, "requests by this client");
  }

  /** Counts a request that holds this valid enrolment code. */
  public void chargeCode(SecretHash code) {
    // No client's name has a space.
    charge(clients, "code " + Base64Url.encode(code.toByteArray()), "requests with this code");
  }

  /** Counts a broker's request that may write to the database. */
  public void chargeBroker(String audience) {
    charge(brokers, audience, "requests by this broker");
  }

  public void chargeBrokerReport(String audience) {
    charge(brokerReports, audience, "reports by this broker");
  }

  public void chargeClientReport(String name) {
    charge(clientReports, name, "reports by this client");
  }

  public void chargeOpenRegistration(HttpServletRequest request) {
    charge(openRegistrations, networkOf(request), "registrations from this address");
  }

  /** Counts a request whose credentials were missing or wrong. */
  public void chargeFailure(HttpServletRequest request) {
    charge(failures, networkOf(request), "requests with wrong credentials from this address");
  }

  /** Counts an attempt before its password is checked, as passwords can be guessed. */
  public void chargeLogin(HttpServletRequest request, String account) {
    charge(loginsPerAddress, networkOf(request), "logins from this address");
    charge(logins, loginKey(request, account), "logins to this account from this address");
  }

  /** Takes back {@link #chargeLogin}, once the password has proved right. */
  public void refundLogin(HttpServletRequest request, String account) {
    loginsPerAddress.giveBack(networkOf(request));
    logins.giveBack(loginKey(request, account));
  }

  private static void charge(RateLimiter limiter, String key, String what) {
    Optional<Duration> wait = limiter.take(key);
    if (wait.isPresent()) {
      throw Refusal.tooManyRequests("There have been too many " + what + ".", wait.get());
    }
  }

  private static String loginKey(HttpServletRequest request, String account) {
    String name = account.substring(0, Math.min(account.length(), LONGEST_NAME));
    return networkOf(request) + " " + name.toLowerCase(Locale.ROOT);
  }

  /** One IPv6 host usually has a whole /64 to choose its address from. */
  private static String networkOf(HttpServletRequest request) {
    String address = request.getRemoteAddr();
    if (!IPAddress.isValidIPv6(address)) {
      return Printable.of(address);
    }
    try {
      // A literal, so nothing is looked up. One that maps an IPv4 address gives its four bytes.
      byte[] bytes = InetAddress.getAllByName(address)[0].getAddress();
      return HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, IPV6_NETWORK_BYTES));
    } catch (UnknownHostException e) {
      return address;
    }
  }
}
