/** A query's verified results, through a client. */
@NullMarked
package dev.propolis.consumer;

import org.jspecify.annotations.NullMarked;
