package dev.propolis.as;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** One server with a console and an OIDC provider, and ways to log in to it. */
abstract class ConsoleFixture {
  static final String OIDC = "propolis.console.oidc.";

  @TempDir static Path folder;
  @AutoClose static TestOidcProvider provider;
  @AutoClose static TestServer server;
  static Installation installation;
  static Api api;
  static PolicyApi policy;
  static String adminPassword;
  private static int count;

  @BeforeAll
  static void start() throws Exception {
    provider = new TestOidcProvider();
    installation = withConsole(folder.resolve("shared"));
    startServer(new TestClock());
    addOwner("cardiology", "ward/3/#");
    addOwner("oncology", "ward/4/#");
    adminPassword = addUser("admin", null);
  }

  static void startServer(TestClock clock) throws Exception {
    server = new TestServer(installation, clock);
    api = server.api;
    policy = new PolicyApi(api);
  }

  private static Installation withConsole(Path home) throws Exception {
    Installation made = new Installation(home);
    made.set("propolis.console.enabled", "true");
    // All the tests' failed logins come from one address.
    made.set("propolis.rate-limit.logins-per-address", "1000");
    made.set("propolis.rate-limit.logins", "2");
    provider.configure(made);
    made.set(OIDC + "administrator-groups", "it-admins");
    made.set(OIDC + "owner-groups[0]", "cardiology=CN=heart,OU=wards");
    made.set(OIDC + "owner-groups[1]", "oncology=tumours");
    made.set(OIDC + "owner-groups[2]", "absent=ghosts");
    return made;
  }

  static ConsoleVisitor admin() {
    return new ConsoleVisitor(api).logIn("admin", adminPassword);
  }

  static ConsoleVisitor newUser(String owner) {
    String name = "user" + ++count;
    return new ConsoleVisitor(api).logIn(name, addUser(name, owner));
  }

  static String addUser(String name, String owner) {
    return api.admin(
            "POST",
            "/users",
            owner == null
                ? Map.of("name", name, "administrator", true)
                : Map.of("name", name, "owner", owner))
        .expect(201)
        .text("password");
  }

  static void addOwner(String name, String subtree) {
    api.admin("POST", "/owners", Map.of("name", name, "subtrees", List.of(subtree))).expect(201);
  }
}
