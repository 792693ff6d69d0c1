package dev.propolis.bench.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.bench.Machine;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * How fast the AS issues tokens on its embedded database, to callers that keep their connections.
 * Its JVM has the options of an installed server.
 */
class TokensBench {
  private static final int CLIENTS = 200;
  private static final int TOKENS_PER_ROUND = 2000;

  /** The optimizing compiler is at work for some 30,000 tokens. */
  private static final int WARM_UP_ROUNDS = Integer.getInteger("propolis.bench.warm-up", 20);

  @Test
  void tokens(@TempDir Path dir) throws Exception {
    try (TestStack stack = new TestStack(dir);
        Program server = restartAsInstalled(stack)) {
      HttpClient http =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .executor(Runnable::run)
              .sslContext(PemTrust.context(stack.trust()))
              .build();
      List<HttpRequest> requests =
          Crowd.run(CLIENTS, 8, i -> requestOf(stack.add("device" + i, "plain/" + i)));
      for (int round = 0; round < WARM_UP_ROUNDS; round++) {
        rate(http, requests, 32);
      }
      Map<String, Samples.Side> sides = new LinkedHashMap<>();
      Map<String, List<Double>> cpu = new HashMap<>();
      for (int callers : List.of(1, 8, 32)) {
        String name = "H2, " + callers + (callers == 1 ? " caller" : " callers");
        cpu.put(name, new ArrayList<>());
        sides.put(
            name,
            () -> {
              Machine.awaitIdle(List.of(server.handle(), ProcessHandle.current()));
              double before = Machine.ownCpuSeconds(server.handle());
              double rate = rate(http, requests, callers);
              cpu.get(name)
                  .add(1e6 * (Machine.ownCpuSeconds(server.handle()) - before) / TOKENS_PER_ROUND);
              return rate;
            });
      }
      for (Map.Entry<String, Samples> side : Samples.alternate(sides).entrySet()) {
        Results.figure("tokens", side.getKey(), "tokens/s", side.getValue());
        Results.figure(
            "tokens_cpu",
            side.getKey(),
            "µs a token in the AS",
            new Samples(cpu.get(side.getKey()).stream().skip(1).toList()));
      }
    }
  }

  /** {@code up} tunes the server's JVM for a quick start. */
  private static Program restartAsInstalled(TestStack stack) throws Exception {
    ProcessHandle.Info quick = stack.process("as_pid").info();
    List<String> arguments = List.of(quick.arguments().orElseThrow());
    ProcessBuilder installed =
        new ProcessBuilder(quick.command().orElseThrow())
            .directory(stack.dir.resolve("as").toFile());
    installed.command().addAll(arguments.subList(arguments.indexOf("-jar"), arguments.size()));
    installed.environment().put("PROPOLIS_RATELIMIT_CLIENT", "100000");
    stack.killServer();
    Program server = new Program(installed);
    try {
      return server.awaitOutput("Started AuthorizationServer");
    } catch (RuntimeException | AssertionError e) {
      server.close();
      throw e;
    }
  }

  private static HttpRequest requestOf(Principal client) throws IOException {
    return HttpRequest.newBuilder(URI.create(client.stack().get("as_url") + "/token"))
        .header("Authorization", HttpsUrl.basicAuthorization(client.name(), client.secret()))
        .header("Content-Type", "application/x-www-form-urlencoded")
        .POST(HttpRequest.BodyPublishers.noBody())
        .build();
  }

  private static double rate(HttpClient http, List<HttpRequest> requests, int callers)
      throws Exception {
    long start = System.nanoTime();
    List<HttpResponse<String>> answers =
        Crowd.run(
            TOKENS_PER_ROUND,
            callers,
            i -> http.send(requests.get(i % CLIENTS), HttpResponse.BodyHandlers.ofString()));
    double rate = 1e9 * TOKENS_PER_ROUND / (System.nanoTime() - start);
    assertThat(answers).allMatch(answer -> answer.body().contains("\"access_token\""));
    return rate;
  }
}
