package dev.propolis.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.it.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArtifactsIT {
  private static List<String> entries(Path folder, String glob) throws IOException {
    try (ZipFile zip = new ZipFile(Release.find(folder, glob).toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }

  @Test
  void extensionHasOneJarItsSchemaAndItsLicences() throws IOException {
    List<String> entries = entries(Release.folder(), "propolis-extension-*.zip");
    assertThat(entries)
        .contains(
            "propolis/hivemq-extension.xml",
            "propolis/conf/config.xsd",
            "propolis/conf/examples/config.xml",
            "propolis/third-party-licenses/THIRD-PARTY.txt",
            "propolis/third-party-licenses/antlr4-runtime.txt")
        .anyMatch(name -> name.matches(".*third-party-licenses/bcprov.*LICENSE.*"))
        // Unzipping an upgrade would overwrite the operator's own.
        .doesNotContain("propolis/conf/config.xml");
    assertThat(entries)
        .filteredOn(name -> name.endsWith(".jar"))
        .containsExactly("propolis/propolis.jar");
  }

  @Test
  void extensionHasBothArchitecturesAndBothTas() throws IOException {
    assumeTrue(!System.getProperty("optee.sdk", "").isEmpty(), "optee.sdk is not set");
    assumeTrue(System.getProperty("os.arch").equals("amd64"), "only x86-64 builds for both");
    List<String> entries = entries(Release.folder(), "propolis-extension-*.zip");
    assertThat(entries)
        .contains(
            "propolis/native/linux-x86_64/libpropolis-tee-jni.so",
            "propolis/native/linux-aarch64/libpropolis-tee-jni.so");
    assertThat(entries).filteredOn(name -> name.endsWith(".ta")).hasSize(2);
  }

  @Test
  void clientHasABouncyCastleOfItsOwnAndLeavesTheApplicationsAlone() throws IOException {
    Path client = Release.find(Release.folder().resolve("maven/dev/propolis/propolis-client"), "*");

    assertThat(entries(client, "propolis-client-" + client.getFileName() + ".jar"))
        .contains("dev/propolis/internal/bouncycastle/tls/TlsProtocol.class", "META-INF/LICENSE.md")
        .filteredOn(name -> name.endsWith(".class"))
        .allMatch(name -> name.startsWith("dev/propolis/"));
    assertThat(Release.find(client, "*.pom"))
        .content()
        .contains("hivemq-mqtt-client")
        .doesNotContain("jdk18on</artifactId>");
  }

  @Test
  void clientHasSourcesAndJavadocOfItsPublicApi() throws IOException {
    Path client = Release.find(Release.folder().resolve("maven/dev/propolis/propolis-client"), "*");
    assertThat(entries(client, "*-sources.jar"))
        .contains("dev/propolis/client/PropolisClient.java");
    assertThat(entries(client, "*-javadoc.jar"))
        .contains("dev/propolis/client/PropolisClient.html")
        .noneMatch(name -> name.contains("/internal/"));
  }

  @Test
  void commandHasTheProxyAndNamesTheLicencesOfItsLibraries() throws Exception {
    Path archive = Release.find(Release.folder(), "propolis-cli-*.tar.gz");
    try (Program tar = new Program(new ProcessBuilder("tar", "-tzf", archive.toString()))) {
      assertThat(tar.finish(Program.PATIENCE).succeeded().stdout())
          .contains("/lib/propolis-proxy-", "/lib/netty-codec-mqtt-");
    }
    assertThat(Release.find(Release.folder().resolve("sbom"), "propolis-cli-*.licenses.txt"))
        .content()
        .contains("netty-codec-mqtt", "prometheus-metrics-core", "caffeine")
        .doesNotContainIgnoringCase("unknown license");
  }

  @ParameterizedTest
  @CsvSource({
    "extension, caffeine, hivemq-community-edition-embedded",
    "as-server, spring-boot, junit-jupiter",
    "cli, picocli, spring-boot",
    "cli, propolis-proxy, netty-all",
    "cli, netty-codec-mqtt, prometheus-metrics-exposition-formats",
    "client, hivemq-mqtt-client, propolis-jni-tee",
    "client, bcprov-jdk18on, bcpkix-jdk18on"
  })
  void sbomListsWhatTheArtifactHolds(String artifact, String present, String absent)
      throws Exception {
    Map<String, Object> sbom =
        JSONObjectUtils.parse(
            Files.readString(
                Release.find(
                    Release.folder().resolve("sbom"), "propolis-" + artifact + "-*.cdx.json")));
    assertThat(sbom).containsEntry("bomFormat", "CycloneDX");
    assertThat(JSONObjectUtils.getJSONObjectArray(sbom, "components"))
        .extracting(component -> component.get("name"))
        .contains(present)
        .doesNotContain(absent);
  }
}
