/** Administration of a running stack. */
@NullMarked
package dev.propolis.cli.internal.admin;

import org.jspecify.annotations.NullMarked;
