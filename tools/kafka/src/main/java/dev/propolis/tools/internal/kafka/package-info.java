/** The bridge to Kafka. No other module uses its client. */
@NullMarked
package dev.propolis.tools.internal.kafka;

import org.jspecify.annotations.NullMarked;
