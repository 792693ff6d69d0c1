package dev.propolis.storage.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DurableRenameTest {
  @Test
  void replacesTheFileAndSyncsItsFolder(@TempDir Path folder) throws IOException {
    Path target = Files.writeString(folder.resolve("keys"), "old");
    Path written = Files.writeString(folder.resolve(".new"), "new");
    Path events = folder.resolve("events.jfr");

    // Short of cutting the power, only the flight recorder shows a sync.
    try (Recording recording = new Recording()) {
      recording.enable("jdk.FileForce").withoutThreshold();
      recording.start();
      DurableRename.replace(written, target);
      recording.dump(events);
    }

    assertThat(target).hasContent("new");
    assertThat(written).doesNotExist();
    assertThat(RecordingFile.readAllEvents(events))
        .extracting(event -> event.getString("path"))
        .contains(folder.toString());
  }
}
