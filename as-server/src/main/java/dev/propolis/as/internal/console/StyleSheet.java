package dev.propolis.as.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.CacheControl;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;

/** Serves the one file that pages load. */
@ConsoleController
class StyleSheet {
  static final String PATH = "/console/console.css";

  private final byte[] content;

  StyleSheet() throws IOException {
    content = new ClassPathResource("console/console.css").getContentAsByteArray();
  }

  @GetMapping(PATH)
  ResponseEntity<byte[]> get() {
    return ResponseEntity.ok()
        .contentType(new MediaType("text", "css", UTF_8))
        .cacheControl(CacheControl.maxAge(Duration.ofMinutes(10)))
        .body(content);
  }
}
