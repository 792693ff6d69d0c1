/** Sets up the parts of a real installation, and finds its faults. */
@NullMarked
package dev.propolis.tools.internal.install;

import org.jspecify.annotations.NullMarked;
