/** What a Java consumer and the proxy share. */
@NullMarked
package dev.propolis.consumer.internal;

import org.jspecify.annotations.NullMarked;
