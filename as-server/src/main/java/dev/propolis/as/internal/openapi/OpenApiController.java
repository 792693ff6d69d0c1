package dev.propolis.as.internal.openapi;

import java.io.IOException;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves the description, which is kept by hand and held against the routes by a test. */
@RestController
class OpenApiController {
  @GetMapping("/admin/v1/openapi.yaml")
  ResponseEntity<byte[]> description() throws IOException {
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_YAML)
        .body(new ClassPathResource("openapi.yaml").getContentAsByteArray());
  }
}
