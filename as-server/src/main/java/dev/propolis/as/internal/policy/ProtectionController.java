package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.TopicApi.NewProtection;
import dev.propolis.adminapi.internal.TopicApi.ProtectionAnswer;
import dev.propolis.adminapi.internal.TopicApi.ProtectionList;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.TopicFilter;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for protection levels. */
@RestController
@RequestMapping("/admin/v1/protections")
record ProtectionController(
    Protections protections, ProtectionStore store, ProtectionPreview preview) {

  /** Set a filter's level, or see who would lose access. */
  @PutMapping
  ProtectionAnswer setProtection(@RequestBody NewProtection request) {
    TopicFilter filter = Filters.fromRequest(request.filter());
    ProtectionLevel level = request.level();
    boolean unsigned = request.unsigned();
    Protections.refuseUnsigned(level, unsigned);
    if (request.dryRun()) {
      return preview.of(filter, level, unsigned);
    }
    return protections.set(filter, level, unsigned);
  }

  /** List the protections. */
  @GetMapping
  ProtectionList listProtections() {
    return new ProtectionList(Protections.describe(store.all()));
  }
}
