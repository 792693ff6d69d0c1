package dev.propolis.as.internal.openapi;

import java.io.IOException;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves the description, which {@code OpenApiTest} generates from the controllers. */
@RestController
class OpenApiController {
  /** Fetch this description. */
  @GetMapping("/admin/v1/openapi.yaml")
  ResponseEntity<byte[]> getDescription() throws IOException {
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_YAML)
        .body(new ClassPathResource("openapi.yaml").getContentAsByteArray());
  }
}
