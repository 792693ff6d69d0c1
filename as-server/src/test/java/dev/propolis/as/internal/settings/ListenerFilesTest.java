package dev.propolis.as.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.as.SelfSigned;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class ListenerFilesTest {
  @Test
  void eachStepOfARenewalGivesAPairAndUnchangedFilesAreNotParsedAgain(@TempDir Path folder)
      throws Exception {
    SelfSigned old = SelfSigned.ec();
    SelfSigned renewed = SelfSigned.ec();
    Path chain = Files.writeString(folder.resolve("chain"), old.certificatePem());
    Path key =
        Files.writeString(folder.resolve("key"), old.privateKeyPem() + renewed.privateKeyPem());
    StandardEnvironment settings = new StandardEnvironment();
    settings
        .getPropertySources()
        .addFirst(
            new MapPropertySource(
                "test",
                Map.of(
                    ListenerFiles.CERTIFICATE,
                    chain.toString(),
                    ListenerFiles.PRIVATE_KEY,
                    key.toString())));
    ListenerFiles files = new ListenerFiles(settings);

    ListenerFiles.Identity first = files.read();
    assertThat(first.key()).isEqualTo(old.pair().getPrivate());
    assertThat(files.read()).isSameAs(first);

    Files.writeString(chain, renewed.certificatePem());
    assertThat(files.read().key()).isEqualTo(renewed.pair().getPrivate());
    Files.writeString(key, old.privateKeyPem());
    assertThatThrownBy(files::read).hasMessageContaining("not the certificate's");
  }
}
