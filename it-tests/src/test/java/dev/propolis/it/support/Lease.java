package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONObjectUtils;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One class's use of a shared stack. Its end revokes the class's clients, which takes their
 * sessions, Wills and retained messages with them, and removes its queries and protections. The
 * next class therefore has every topic to itself. A stack that this cannot restore is discarded.
 */
@SuppressWarnings("try") // An interrupt ends the fork anyway.
final class Lease implements AutoCloseable {
  final TestStack stack;

  private final Names names;
  private final AutoCloseable discarder;
  private final List<Object> foundations;
  private final List<Map<String, Object>> protections;
  private final List<Map<String, Object>> clients;
  private final List<Map<String, Object>> roles;

  Lease(TestStack stack, Names names, AutoCloseable discarder) throws Exception {
    this.stack = stack;
    this.names = names;
    this.discarder = discarder;
    foundations = foundations();
    protections = list("/protections");
    clients = list("/clients");
    roles = list("/roles");
  }

  @Override
  public void close() throws Exception {
    boolean restored = false;
    try {
      if (serversRun()) {
        List<Map<String, Object>> newClients = addedTo("/clients", clients);
        names.claim("client", newClients);
        names.claim("role", addedTo("/roles", roles));
        restored = foundations().equals(foundations) && clear(newClients);
      }
    } finally {
      if (!restored) {
        System.err.println("the shared stack has changed for good, so the next class gets another");
        discarder.close();
      }
    }
  }

  /** Returns whether the protections are then as they were. */
  private boolean clear(List<Map<String, Object>> newClients) throws Exception {
    String queries = "/brokers/" + stack.get("audience") + "/queries";
    for (Map<String, Object> query : list(queries)) {
      stack.api("DELETE", queries + "/" + query.get("name"));
    }
    for (Map<String, Object> client : newClients) {
      if (!client.get("revoked").equals(true)) {
        new Principal(stack, (String) client.get("name")).revoke();
      }
    }
    for (Map<String, Object> protection : addedTo("/protections", protections)) {
      stack.api("PUT", "/protections", "filter", protection.get("filter"), "level", "plain");
    }
    stack.awaitFeed();
    return list("/protections").equals(protections);
  }

  private boolean serversRun() {
    return Stream.of("as_pid", "broker_pid")
        .allMatch(pid -> ProcessHandle.of(Long.parseLong(stack.get(pid))).isPresent());
  }

  /** The root key, the broker's TLS key and TEE, and the retention of every topic. */
  private List<Object> foundations() throws Exception {
    Map<String, Object> broker =
        new HashMap<>(stack.api("GET", "/brokers/" + stack.get("audience")));
    // A copy of the broker may have reported last, which enrols nothing.
    broker.remove("reported");
    return List.of(
        stack.api("GET", "/root").get("root_key"),
        broker,
        list("/retention").stream()
            .filter(setting -> ((String) setting.get("filter")).matches("(sealed/)?[#+].*"))
            .toList());
  }

  private List<Map<String, Object>> addedTo(String path, List<Map<String, Object>> before)
      throws Exception {
    return list(path).stream().filter(entry -> !before.contains(entry)).toList();
  }

  /** Returns all pages of a listing, whose member has the name of the path's last level. */
  private List<Map<String, Object>> list(String path) throws Exception {
    List<Map<String, Object>> entries = new ArrayList<>();
    for (String query = ""; query != null; ) {
      Map<String, Object> page = stack.api("GET", path + query);
      entries.addAll(
          List.of(
              JSONObjectUtils.getJSONObjectArray(page, path.substring(path.lastIndexOf('/') + 1))));
      query =
          page.get("next_after") == null
              ? null
              : "?after=" + URLEncoder.encode((String) page.get("next_after"), UTF_8);
    }
    return entries;
  }
}
