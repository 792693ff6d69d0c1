/** Turns the files of an existing installation into plans for an import. It calls no server. */
@NullMarked
package dev.propolis.tools.internal.admin.migration;

import org.jspecify.annotations.NullMarked;
