package dev.propolis.it.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A user's shell, into which the commands of {@code docs/clients-and-queries/stock-clients.md} are
 * pasted.
 */
final class StockDevice {
  static final String NEW_CERTIFICATE = "Get a device certificate";
  static final String NEW_KEY = "Get a token with a key";

  private static final Path MANUAL =
      Program.ROOT.resolve("docs/clients-and-queries/stock-clients.md");

  /** A way in, and the sections of the manual that lead there. */
  enum Route {
    CERTIFICATE(NEW_CERTIFICATE, "Get a token for the certificate"),
    PSK(NEW_KEY, "Upload the token");

    private final String first;
    private final String second;

    Route(String first, String second) {
      this.first = first;
      this.second = second;
    }
  }

  private final Principal principal;
  private final Path folder;

  StockDevice(Principal principal, Route route, Path folder) throws Exception {
    this.principal = principal;
    this.folder = folder;
    Files.writeString(folder.resolve("variables"), "");
    paste("Read the stack's settings", route.first, route.second);
  }

  String topic() {
    return "stock/" + principal.name() + "/" + folder.getFileName();
  }

  /** Runs the sections' commands, and keeps the variables that they set for later ones. */
  Program.Result paste(String... headings) throws Exception {
    return pasteWith("", headings);
  }

  Program.Result pasteWith(String assignments, String... headings) throws Exception {
    StringBuilder script = new StringBuilder(assignments + "\n");
    for (String heading : headings) {
      script.append(commandsUnder(heading));
    }
    script.append(
        "declare -p AS CA HOST PORT SECRET TOKEN IDENTITY KEY LOGIN RUN > variables || true");
    try (Program shell = start(script.toString())) {
      return shell.finish(Program.PATIENCE).succeeded();
    }
  }

  /**
   * Starts {@code mosquitto_pub} or {@code mosquitto_sub}, with arguments as a shell takes them.
   */
  Program mosquitto(String tool, String version, String arguments) throws IOException {
    return start(
        "exec \"${RUN[@]}\" stdbuf -oL mosquitto_%s -h $HOST -p $PORT -V %s -i $NAME:%s %s"
            .formatted(tool, version, tool, arguments));
  }

  Program start(String script) throws IOException {
    ProcessBuilder bash =
        new ProcessBuilder(List.of("bash", "-eo", "pipefail", "-c", ". ./variables\n" + script))
            .directory(folder.toFile());
    bash.environment()
        .putAll(
            Map.of(
                "D", principal.stack().dir.toString(),
                "NAME", principal.name(),
                "TOPIC", topic(),
                // Keeps the user's own Mosquitto options and proxy out of the test.
                "XDG_CONFIG_HOME", folder.toString(),
                "no_proxy", "127.0.0.1"));
    return new Program(bash);
  }

  private static String commandsUnder(String heading) throws IOException {
    Matcher block =
        Pattern.compile("(?s)# " + Pattern.quote(heading) + "\n.*?```sh\n(.*?)```")
            .matcher(Files.readString(MANUAL));
    assertThat(block.find()).as("commands under \"%s\"", heading).isTrue();
    return block.group(1);
  }
}
