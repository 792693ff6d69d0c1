/**
 * Follows the AS's changes, and applies them to tokens already issued and messages already stored.
 */
@NullMarked
package dev.propolis.extension.internal.feed;

import org.jspecify.annotations.NullMarked;
