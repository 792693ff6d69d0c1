package dev.propolis.it.replicas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tls.internal.pem.PemTrust;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Two replicas on PostgreSQL serve two brokers. */
@ExtendWith(SharedStack.class)
class ReplicasIT {
  private static final List<String> AUDIENCES = List.of("east", "west");
  private static final int WORKERS = 4;
  private static final int ROUNDS_ON_EACH_SIDE = 10;

  @AutoClose private BrokerCopy east;
  @AutoClose private BrokerCopy west;
  @AutoClose private Cluster cluster;

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private final Set<String> added = ConcurrentHashMap.newKeySet();
  private final Set<String> revoked = ConcurrentHashMap.newKeySet();
  private final AtomicInteger retries = new AtomicInteger();
  private volatile boolean killed;
  private SSLContext tls;

  @Test
  void killingAReplicaUnderLoadLosesNothingAndRevocationsReachBothBrokers(
      TestStack stack, @TempDir Path folder) throws Exception {
    tls = PemTrust.context(stack.trust());
    cluster = new Cluster(stack, folder);
    cluster.start(2);
    int doomed = cluster.port(0);
    int survivor = cluster.port(1);
    Caller atDoomed = new Caller(tls, "https://127.0.0.1:" + doomed, cluster.adminHeader());
    Caller atSurvivor = new Caller(tls, "https://127.0.0.1:" + survivor, cluster.adminHeader());
    assertThat(rootKey(atDoomed)).isEqualTo(rootKey(atSurvivor));

    // Until the kill, all that comes through the balancer is at the replica that is to die.
    cluster.balancer.leadTo(doomed);
    east = broker(stack, folder, "east", atSurvivor);
    west = broker(stack, folder, "west", atSurvivor);
    east.start();
    west.start();
    // They have no saved keys, and admit nobody until they have fetched some.
    east.process().awaitOutput("Propolis is ready");
    west.process().awaitOutput("Propolis is ready");
    assertRevocationReachesBothBrokers("before", atSurvivor);

    killTheFirstReplicaUnderLoad(atSurvivor);

    assertThat(retries).as("requests that the kill broke").hasPositiveValue();
    Map<String, Boolean> stored = clients(atSurvivor);
    assertThat(stored.keySet()).containsAll(added);
    assertThat(revoked).hasSizeGreaterThan(ROUNDS_ON_EACH_SIDE).allMatch(stored::get);
    assertRevocationReachesBothBrokers("after", atSurvivor);
  }

  private void killTheFirstReplicaUnderLoad(Caller admin) throws Exception {
    CountDownLatch busy = new CountDownLatch(WORKERS);
    List<Future<?>> workers = new ArrayList<>();
    for (int i = 0; i < WORKERS; i++) {
      String name = "worker" + i;
      Caller client = addClient(name, admin);
      // One works at the other replica, so that the two contend for the database.
      String url = i == 0 ? "https://127.0.0.1:" + cluster.port(1) : cluster.balancer.url();
      workers.add(threads.submit(() -> work(name, client, url, busy)));
    }
    await()
        .atMost(Program.PATIENCE)
        .until(() -> busy.getCount() == 0 || workers.stream().anyMatch(Future::isDone));
    cluster.balancer.leadTo(cluster.port(0), cluster.port(1));
    ProcessHandle replica = cluster.replicas.get(0).handle();
    replica.destroyForcibly();
    replica.onExit().join();
    killed = true;
    for (Future<?> worker : workers) {
      worker.get(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }
  }

  /** Takes tokens and makes changes, until well after the kill. */
  private Void work(String name, Caller client, String adminUrl, CountDownLatch busy)
      throws Exception {
    Caller admin = new Caller(tls, adminUrl, cluster.adminHeader());
    for (int round = 0, left = ROUNDS_ON_EACH_SIDE; left > 0; round++, left -= killed ? 1 : 0) {
      for (String audience : AUDIENCES) {
        assertThat(
                counted(client.send("POST", "/token", Map.of("audience", audience)))
                    .text("access_token"))
            .isNotEmpty();
      }
      String device = name + "-" + round;
      Caller.Answer answer =
          counted(admin.send("POST", "/admin/v1/clients", Map.of("name", device)));
      // The first try may have been stored without being acknowledged.
      assertThat(answer.status()).isIn(answer.retried() ? List.of(201, 409) : List.of(201));
      added.add(device);
      revoked.add(
          counted(admin.send("POST", "/admin/v1/clients/" + device + "/revoke", Map.of()))
              .text("name"));
      if (round == ROUNDS_ON_EACH_SIDE) {
        busy.countDown();
      }
    }
    return null;
  }

  private Caller.Answer counted(Caller.Answer answer) {
    retries.addAndGet(answer.retried() ? 1 : 0);
    return answer;
  }

  private void assertRevocationReachesBothBrokers(String name, Caller admin) throws Exception {
    Caller client = addClient(name, admin);
    try (RawClient inEast = east.raw().admitted(name, token(client, "east"));
        RawClient inWest = west.raw().admitted(name, token(client, "west"))) {
      admin.send("POST", "/admin/v1/clients/" + name + "/revoke", Map.of()).text("name");

      inEast.read().refuses(Packets.DISCONNECT, RefusalReason.CLIENT_REVOKED);
      inWest.read().refuses(Packets.DISCONNECT, RefusalReason.CLIENT_REVOKED);
    }
  }

  private Caller addClient(String name, Caller admin) throws Exception {
    String secret =
        admin
            .send("POST", "/admin/v1/clients", Map.of("name", name, "publish", List.of(name)))
            .text("secret");
    return new Caller(tls, cluster.balancer.url(), HttpsUrl.basicAuthorization(name, secret));
  }

  /** Returns a copy of the stack's broker that knows only the cluster. */
  private BrokerCopy broker(TestStack stack, Path folder, String audience, Caller admin)
      throws Exception {
    Caller.Answer registered =
        admin.send("POST", "/admin/v1/brokers", Map.of("audience", audience));
    BrokerCopy broker = new BrokerCopy(stack, folder.resolve(audience));
    Files.move(broker.extension.resolve("state"), folder.resolve(audience + "-old-state"));
    Files.createDirectory(broker.extension.resolve("state"));
    Path file = broker.extension.resolve("conf/config.xml");
    String config = Files.readString(file).replace(stack.get("as_url"), cluster.balancer.url());
    for (Map.Entry<String, String> element :
        Map.of(
                "root-key",
                rootKey(admin),
                "audience",
                audience,
                "secret",
                registered.text("secret"),
                "token-key",
                registered.text("token_key"))
            .entrySet()) {
      config = config.replaceFirst("(?<=<" + element.getKey() + ">)[^<]*", element.getValue());
    }
    Files.writeString(file, config);
    return broker;
  }

  private static Principal.Token token(Caller client, String audience) throws Exception {
    Caller.Answer answer = client.send("POST", "/token", Map.of("audience", audience));
    String jwt = answer.text("access_token");
    JWK key =
        JWK.parse(
            JSONObjectUtils.getJSONObject(
                JSONObjectUtils.getJSONObject(answer.json(), "cnf"), "jwk"));
    return new Principal.Token(jwt, Jwks.toSecret(key)::hmacSha256);
  }

  private static String rootKey(Caller admin) throws Exception {
    return admin.send("GET", "/admin/v1/root", Map.of()).text("root_key");
  }

  /** Returns whether each client is revoked. */
  private static Map<String, Boolean> clients(Caller admin) throws Exception {
    Map<String, Boolean> clients = new HashMap<>();
    for (String after = ""; after != null; ) {
      Caller.Answer page = admin.send("GET", "/admin/v1/clients?after=" + after, Map.of());
      for (Map<String, Object> client :
          JSONObjectUtils.getJSONObjectArray(page.json(), "clients")) {
        clients.put((String) client.get("name"), (Boolean) client.get("revoked"));
      }
      after = page.text("next_after");
    }
    return clients;
  }
}
