package dev.propolis.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.docs.Page;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedStack.class)
class MigrationIT {
  private static final Path EXAMPLES = Program.ROOT.resolve("examples/migration");

  private static TestStack stack;

  @TempDir Path temp;

  @BeforeAll
  static void share(TestStack shared) {
    stack = shared;
  }

  private static Object allowed(String client, String action, String topic, int qos)
      throws Exception {
    return stack
        .api(
            "POST", "/clients/" + client + "/explain", "action", action, "topic", topic, "qos", qos)
        .get("allowed");
  }

  private static Path file(String name) {
    return stack.dir.resolve("clients").resolve(name);
  }

  @Test
  void rbacUsersGetTheirRightsAndNoMore() throws Exception {
    Path credentials = EXAMPLES.resolve("credentials.xml");
    stack.api("POST", "/roles", "name", "viewer");
    stack.api(
        "POST", "/roles/viewer/rules", "effect", "allow", "action", "sub", "filter", "secrets/#");
    stack.seal("weights/icu/bed/#");
    stack.admin("rbac", "import", credentials).failedWith("role viewer exists with other rules");
    assertThat(stack.api("GET", "/roles").toString()).doesNotContain("scale");

    assertThat(
            stack
                .admin("rbac", "import", credentials, "--role-prefix", "old-")
                .succeeded()
                .stderr())
        .contains("role old-viewer reaches the sealed topics under weights/icu/bed/#")
        .doesNotContain("role old-scale reaches", "not-imported");
    assertThat(allowed("scale-1", "pub", "weights/scale-1", 1)).isEqualTo(true);
    assertThat(allowed("scale-1", "pub", "weights/scale-1", 2)).isEqualTo(false);
    assertThat(allowed("scale-1", "pub", "weights/dashboard", 0)).isEqualTo(false);
    assertThat(allowed("scale-1", "sub", "commands/to-scale-1", 0)).isEqualTo(true);
    assertThat(allowed("scale-1", "sub", "$share/g/commands/to-scale-1", 0)).isEqualTo(false);
    assertThat(allowed("dashboard", "sub", "$share/screens/weights/#", 0)).isEqualTo(true);
    assertThat(allowed("dashboard", "sub", "$share/other/weights/#", 0)).isEqualTo(false);
    assertThat(
            stack
                .admin("rbac", "import", credentials, "--role-prefix", "old-")
                .succeeded()
                .stdout())
        .contains("clients added: 0, already imported: 2");
  }

  @Test
  void importGivesNothingToARoleThatAnEnrolmentCodePromises() throws Exception {
    stack.api("POST", "/roles", "name", "promised-viewer");
    stack.api("POST", "/enrolments", "roles", List.of("promised-viewer"));
    stack
        .admin("rbac", "import", EXAMPLES.resolve("credentials.xml"), "--role-prefix", "promised-")
        .failedWith("role promised-viewer exists with other rules");
  }

  @Test
  void interruptedFleetImportResumes() throws Exception {
    Path fleet = EXAMPLES.resolve("fleet.csv");
    assertThat(Page.read("docs/getting-started/migration.md").blocks("csv"))
        .containsExactly(Files.readString(fleet));
    PumpRole.add(stack, "pumps");
    Path misspelt =
        Files.writeString(
            temp.resolve("fleet.csv"), Files.readString(fleet).replace("ward", "WARD"));
    Program.Result plan = stack.admin("client", "import", misspelt, "--dry-run").succeeded();
    assertThat(plan.stdout()).contains("client pump-2\n  attr WARD 4\n  role pump\n");
    assertThat(plan.stderr())
        .contains("role pump needs attr.ward; clients without it: 2, first pump-1");
    assertThat(stack.api("GET", "/roles/pump/memberships").toString()).doesNotContain("pump-1");

    // The last client's secret could not be saved.
    Path obstacle = Files.createDirectories(file("monitor-1.properties"));
    stack.admin("client", "import", fleet).failedWith("monitor-1.properties");
    Files.delete(obstacle);
    assertThat(stack.api("GET", "/roles/pump/memberships").toString()).doesNotContain("pump-1");
    assertThat(stack.admin("client", "import", fleet).succeeded().stderr()).contains("#] 3 of 3");
    // As if the import had been killed after the server had made that client.
    Files.move(file("monitor-1.properties"), file("monitor-1.importing"));
    Files.writeString(
        file(".import-id"), (String) stack.api("GET", "/clients/monitor-1").get("import_id"));
    String first = Files.readString(file("pump-1.properties"));
    assertThat(stack.admin("client", "import", fleet).succeeded().stdout())
        .contains("clients added: 1, already imported: 2");

    assertThat(file("pump-1.properties")).hasContent(first);
    assertThat(Files.getPosixFilePermissions(file("monitor-1.properties")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(allowed("pump-2", "pub", "pumps/4/pump-2", 0)).isEqualTo(true);
    assertThat(allowed("pump-2", "pub", "pumps/3/pump-2", 0)).isEqualTo(false);
    Command.run(
            "pub", "--config", file("monitor-1.properties"), "-t", "alarms/3", "-m", "x", "-q", 1)
        .succeeded();
  }

  @Test
  void importGivesNothingToAClientThatItDidNotMake() throws Exception {
    stack.add("import-taken");
    // As if an import had stopped just before it would have added a client of that name.
    Files.move(file("import-taken.properties"), file("import-taken.importing"));
    Path fleet =
        Files.writeString(
            temp.resolve("fleet.csv"),
            "name,publish,groups\nimport-new,,import-none\nimport-taken,#,\n");
    stack
        .admin("client", "import", fleet)
        .failedWith("line 3: client import-taken exists", "line 2: there is no group import-none");
    assertThat(allowed("import-taken", "pub", "other", 0)).isEqualTo(false);
    assertThat(stack.api("GET", "/clients?after=import&limit=1").toString())
        .doesNotContain("import-new");
  }

  @Test
  void rowThatOnlyTheServerCanRefuseNamesItsLine() throws Exception {
    Path fleet =
        Files.writeString(temp.resolve("fleet.csv"), "name\nimport-Küche 1\n\nimport-Küche l\n");

    stack.admin("client", "import", fleet).failedWith("Line 4: The name", "looks like");

    assertThat(file("import-Küche 1.importing")).doesNotExist();
  }

  @Test
  void dryRunNamesWhoWouldLoseAccessAndProtectsNothing() throws Exception {
    stack.add("preview-silent", "preview/#");
    stack.add("preview-elsewhere", "preview-other/#");
    assertThat(
            stack.admin("topic", "protect", "preview/#", "e2e", "--dry-run").succeeded().stdout())
        .contains("preview-silent: unknown, as it has never taken a token\n")
        .doesNotContain("preview-elsewhere");
    assertThat(stack.api("GET", "/protections").toString()).doesNotContain("preview/#");
  }
}
