package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.TopicApi.RetentionChange;
import dev.propolis.adminapi.internal.TopicApi.RetentionFilter;
import dev.propolis.adminapi.internal.TopicApi.RetentionList;
import dev.propolis.adminapi.internal.TopicApi.RetentionRemoval;
import dev.propolis.adminapi.internal.TopicApi.RetentionSetting;
import dev.propolis.protocol.internal.policy.TopicFilter;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * The admin routes that put topics under RFC 9431 section 5, which ends a retained message with its
 * token.
 */
@RestController
@RequestMapping("/admin/v1/retention")
record RetentionController(Retention retention) {

  /** Say whether retained messages outlive their token. */
  @PutMapping
  RetentionChange setRetention(@RequestBody RetentionSetting request) {
    TopicFilter filter = Filters.fromRequest(request.filter());
    return new RetentionChange(request, retention.set(filter, request.outlivesToken()));
  }

  /** Remove a filter's retention setting. */
  @PostMapping("/remove")
  RetentionRemoval removeRetention(@RequestBody RetentionFilter request) {
    TopicFilter filter = Filters.fromRequest(request.filter());
    return new RetentionRemoval(filter.toString(), retention.remove(filter));
  }

  /** List the retention settings. */
  @GetMapping
  RetentionList listRetention() {
    return new RetentionList(retention.list());
  }
}
