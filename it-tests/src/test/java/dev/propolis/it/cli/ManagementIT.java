package dev.propolis.it.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.util.JSONArrayUtils;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The commands with which an operator looks at a running site, and keeps its policy in a file. */
@ExtendWith(SharedStack.class)
class ManagementIT {
  private static TestStack stack;

  @TempDir Path temp;

  @BeforeAll
  static void share(TestStack shared) {
    stack = shared;
  }

  private static String out(Object... arguments) throws Exception {
    return new String(stack.admin(arguments).succeeded().stdout().getBytes(ISO_8859_1), UTF_8);
  }

  private static List<Object> json(Object... arguments) throws Exception {
    return JSONArrayUtils.parse(out(arguments));
  }

  private Path file(String text) throws IOException {
    return Files.writeString(temp.resolve("policy.yaml"), text);
  }

  @Test
  void policyIsExportedEditedAndApplied() throws Exception {
    Principal client = stack.add("mg-Küche 1", "mg/old");
    String exported = out("policy", "export");
    assertThat(exported).doesNotContain(client.secret());
    assertThat(out("policy", "apply", file(exported))).isEqualTo("no changes\n");
    Path edited =
        file(exported.replace("allow: sub, filter: \"mg/old\"", "allow: sub, filter: mg/new"));
    String difference =
        """
        - client mg-Küche 1: allow sub mg/old
        + client mg-Küche 1: allow sub mg/new
        mg-Küche 1 loses sub mg/old
        mg-Küche 1 gains sub mg/new
        """;

    assertThat(out("policy", "apply", edited, "--dry-run")).isEqualTo(difference);
    String fingerprint =
        stack
            .admin("policy", "apply", edited, "--dry-run")
            .stderr()
            .replaceFirst("(?s).*--expect (\\w+).*", "$1");
    stack.admin("policy", "apply", edited, "--expect", "another").failedWith("Make a new dry run");
    assertThat(out("policy", "export")).isEqualTo(exported);
    assertThat(out("policy", "apply", edited, "--expect", fingerprint))
        .startsWith(difference + "applied the policy; ");
    assertThat(out("policy", "apply", edited)).isEqualTo("no changes\n");

    stack.admin("policy", "apply", file("")).failedWith("line 1: the file is empty");
    stack
        .admin("policy", "apply", file(exported.substring(0, exported.indexOf("end: true"))))
        .failedWith("cut off");
    long line = exported.substring(0, exported.indexOf("mg/old")).lines().count();
    stack
        .admin("policy", "apply", file(exported.replace("mg/old", "mg/#/old")))
        .failedWith("Line " + line + ": The filter");
    assertThat(out("explain", client.name(), "sub", "mg/new")).startsWith("allowed");
  }

  @Test
  void clientIsListedAndShownWithItsChanges() throws Exception {
    Principal client = stack.add("mg-shown", "mg/own");
    stack.api("POST", "/roles", "name", "mg-role");
    stack.api("POST", "/roles/mg-role/rules", "effect", "deny", "action", "sub", "filter", "mg/x");
    stack.api("PUT", "/roles/mg-role" + client.route());
    out("attr", "set", client.name(), "ward", "3");
    out("client", "suspend", client.name());

    assertThat(out("client", "list")).contains("mg-shown: suspended\n");
    assertThat(out("client", "show", client.name()))
        .contains(
            "state: suspended\n",
            "is in role mg-role\n",
            "attribute ward=3\n",
            ": allow pub mg/own\n",
            ": deny sub mg/x, from role mg-role\n");
    assertThat(JSONObjectUtils.parse(out("client", "show", client.name(), "--json")))
        .containsEntry("state", "suspended");
    assertThat(out("audit", "--client", client.name(), "--limit", 2))
        .hasLineCount(2)
        .containsSubsequence("client_suspended by the administrator", "attribute_set");
    assertThat(json("--json", "audit", "--search", "mg-shown' to the role")).hasSize(1);
  }

  @Test
  void everyListingIsJsonWithTheOptionBeforeOrAfterIt() throws Exception {
    stack.add("mg-json", "mg/json");
    for (String listing :
        List.of(
            "client list",
            "broker list",
            "role list",
            "group list",
            "owner list",
            "user list",
            "enrolment list",
            "audit",
            "attr list mg-json",
            "rule list --client mg-json")) {
      assertThat(json((Object[]) ("--json " + listing).split(" ", -1)))
          .isEqualTo(json((Object[]) (listing + " --json").split(" ", -1)));
    }
    assertThat(out("--json", "client", "list"))
        .contains("{\"name\":\"mg-json\",\"revoked\":false,");
    assertThat(JSONObjectUtils.parse(out("--json", "topic", "list")))
        .containsOnlyKeys("protections", "retention");
    assertThat(Command.run("--version").succeeded().stdout())
        .matches("propolis \\d+\\.\\d+\\.\\d+\\S*\n");
  }

  @Test
  void brokerIsListedAndRemoved() throws Exception {
    Path values = Path.of(out("broker", "add", "mg-spare").strip());
    assertThat(out("broker", "list"))
        .contains("broker: relay ", "(simulator)\n", "mg-spare: no relay\n");

    assertThat(out("broker", "remove", "mg-spare")).isEqualTo("removed broker mg-spare\n");

    assertThat(values).doesNotExist();
    assertThat(out("broker", "list")).doesNotContain("mg-spare");
    stack.admin("broker", "remove", "broker").failedWith("the stack's own broker");
  }

  @Test
  void changeThatWeakensE2eWarns() throws Exception {
    String warning = "WARNING: this weakens the filter's end-to-end protection";
    assertThat(stack.admin("topic", "protect", "mg/e2e", "e2e").succeeded().stderr())
        .doesNotContain("WARNING");

    assertThat(
            stack.admin("topic", "protect", "mg/e2e", "sealed", "--dry-run").succeeded().stderr())
        .contains(warning);
    assertThat(stack.admin("topic", "protect", "mg/e2e", "e2e", "--unsigned").succeeded().stderr())
        .contains(warning);
    assertThat(stack.admin("topic", "protect", "mg/e2e", "plain").succeeded().stderr())
        .contains(warning);
  }

  @Test
  void changeThatUnsealsAQuerysTopicWarnsAndTheQueryIsStopped() throws Exception {
    stack.seal("mg/in/#");
    stack.api("POST", "/roles", "name", "mg-sources");
    stack.api("PUT", "/roles/mg-sources" + stack.add("mg-source", "mg/in/1").route());
    stack.api(
        "POST",
        "/brokers/broker/queries",
        "name",
        "mg-query",
        "role",
        "mg-sources",
        "output_topic",
        "sealed/mg/out",
        "sql",
        "CREATE STREAM s (v INT) WITH (topic = 'mg/in/+'); SELECT SUM(v) AS total FROM s GROUP BY TUMBLINGWINDOW(mi, 1);");
    out("client", "suspend", "mg-source");
    assertThat(stack.api("GET", "/brokers/broker/queries/mg-query"))
        .containsEntry("clients_in_roles", 0L);
    String warning = "stops the query mg-query on broker, whose topics must be sealed";
    Path unsealed =
        file(out("policy", "export").replace("\"mg/in/#\": sealed", "\"mg/in/#\": plain"));

    assertThat(stack.admin("policy", "apply", unsealed, "--dry-run").succeeded().stderr())
        .contains(warning, "WARNING: This weakens the protection of mg/in/#, which was sealed");
    assertThat(
            stack.admin("topic", "protect", "mg/in/#", "plain", "--dry-run").succeeded().stderr())
        .contains("WARNING: this " + warning);
    assertThat(stack.admin("topic", "protect", "mg/in/#", "plain").succeeded().stderr())
        .contains("WARNING: this " + warning);

    assertThat(Command.run("stream", "list", "--dir", stack.dir).succeeded().stdout())
        .startsWith("mg-query: stopped (no sealed filter covers 'mg/in/+'); ");
    assertThat(Command.run("stream", "list", "--dir", stack.dir, "--json").succeeded().stdout())
        .contains("\"stopped\":\"no sealed filter");
  }
}
