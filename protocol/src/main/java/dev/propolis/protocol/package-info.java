/** Values that appear in the public API of more than one module. */
@NullMarked
package dev.propolis.protocol;

import org.jspecify.annotations.NullMarked;
