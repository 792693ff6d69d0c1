/** The entry point that HiveMQ loads. */
@NullMarked
package dev.propolis.extension;

import org.jspecify.annotations.NullMarked;
