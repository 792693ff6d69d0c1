/** Feeds stream analytics with events, and tells a consumer what a deployed query is. */
@NullMarked
package dev.propolis.client.stream;

import org.jspecify.annotations.NullMarked;
