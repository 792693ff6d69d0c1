package dev.propolis.extension.internal.sealed;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.Timer;

/** What the relay's instances count together, in the broker's registry. */
record RelayMetrics(Timer calls, Counter operations, Counter deaths, Counter hits, Counter misses) {
  static RelayMetrics in(MetricRegistry registry) {
    return new RelayMetrics(
        registry.timer("propolis.tee.calls"),
        registry.counter("propolis.tee.operations"),
        registry.counter("propolis.tee.failures"),
        registry.counter("propolis.tee.cache.hits"),
        registry.counter("propolis.tee.cache.misses"));
  }
}
