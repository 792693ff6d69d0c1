package dev.propolis.as.internal.management;

import dev.propolis.as.internal.settings.ListenerSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Without a management port nobody can read the meters, and so they count nothing. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnExpression(
    "!environment.containsProperty('" + ListenerSettings.MANAGEMENT_PORT + "')")
class UnreadMeters {
  @Bean
  MeterRegistry meterRegistry() {
    return new CompositeMeterRegistry();
  }
}
