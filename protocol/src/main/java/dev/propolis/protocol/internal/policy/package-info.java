/** Topics, filters, and the rules that say who may use them. */
@NullMarked
package dev.propolis.protocol.internal.policy;

import org.jspecify.annotations.NullMarked;
