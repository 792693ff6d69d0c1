/** Administration of a running authorization server. */
@NullMarked
package dev.propolis.cli.internal.admin;

import org.jspecify.annotations.NullMarked;
